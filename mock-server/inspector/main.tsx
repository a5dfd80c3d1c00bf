import { render } from "preact";
import { App } from "./app.tsx";
import { token } from "./clients.ts";
import { TokenPage } from "./token-page.tsx";
import { ignoreRepeatedPresses } from "./ui/stray-clicks.ts";

ignoreRepeatedPresses();
render(token ? <App /> : <TokenPage title="This page needs the mock's token" />, document.body);
