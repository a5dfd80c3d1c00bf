import { render } from "preact";
import { App } from "./app.tsx";
import { pageQuery } from "./clients.ts";
import { TokenPage } from "./token-page.tsx";
import { ignoreRepeatedPresses } from "./ui/stray-clicks.tsx";

function draw() {
  render(pageQuery.get("session") ? <App /> : <TokenPage title="This page needs the mock's token" />, document.body);
}

ignoreRepeatedPresses();
addEventListener("hashchange", draw);
draw();
