import { render } from "preact";
import { App } from "./app.tsx";
import { token } from "./clients.ts";
import { TokenPage } from "./token-page.tsx";

render(token ? <App /> : <TokenPage title="This page needs the mock's token" />, document.body);
