export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --well: #f3f4f7; --line: #dcdfe5; --text: #1b1f27; --soft: #5a6270; --link: #0a5bd0;
  --red: #c4202c; --amber: #8f5f00; --green: #17753a; --purple: #7641cf; --grey: #b6bcc7;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1218; --card: #171b23; --well: #0f1218; --line: #2b313d; --text: #e4e8ef; --soft: #98a1b0; --link: #74b0ff;
    --red: #ff7d78; --amber: #e5b143; --green: #56c878; --purple: #bd97ff; --grey: #485162;
  }
}
.fails, .fail, .stale { --tone: var(--red) }
.incomplete, .warn { --tone: var(--amber) }
.conforms, .pass { --tone: var(--green) }
.known { --tone: var(--purple) }
.not-run { --tone: var(--soft) }

* { box-sizing: border-box; min-width: 0 }
body {
  max-width: 72rem; margin: 0 auto; padding: 2rem 1.25rem 4rem; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
h1, h2, p, ul, dl, dd, pre { margin: 0; padding: 0 }
code, pre, .id, dd a { font: .87em/1.55 var(--mono) }
a { color: var(--link); margin-right: .75em; display: inline-block }
:focus-visible, label:has(:focus-visible) { outline: 2px solid var(--link); outline-offset: -2px }
header, .coverage li, section { background: var(--card); border: 1px solid var(--line); border-radius: 10px }

header { padding: 1.25rem 1.5rem; border-top: 4px solid var(--tone) }
header p, small, .kind, dt, #nothing { color: var(--soft) }
h1 { color: var(--tone); font-size: 2.4rem; line-height: 1.35; letter-spacing: -.02em; text-transform: capitalize }
header .notes { white-space: pre-wrap }
header .tally { color: var(--text); font-size: 1.1rem }

.coverage { display: grid; grid-template-columns: repeat(auto-fit, minmax(14rem, 1fr)); gap: .75rem; margin-top: .75rem; list-style: none }
.coverage li { padding: .85rem 1rem }
.coverage p, small { font-size: .82rem; font-weight: 400 }
.coverage span { display: inline-block; margin-right: .5em; color: var(--tone) }
h2 { display: flex; justify-content: space-between; align-items: baseline; font-size: 1rem }
.bar { display: flex; gap: 2px; height: 8px; margin: .5rem 0; border-radius: 4px; overflow: hidden }
.bar i { min-width: 4px; background: var(--tone) }
.bar .not-run { background: var(--grey) }

form, form div { display: flex; flex-wrap: wrap; gap: .4rem }
form { position: sticky; top: 0; z-index: 1; margin-top: 1rem; padding: .75rem 0; background: var(--page) }
form > input, label, button { padding: .35rem .7rem; border: 1px solid var(--line); border-radius: 7px; background: var(--card); color: inherit; font: inherit; font-size: .87rem }
form > input { flex: 1 1 14rem }
label, button, summary { cursor: pointer }
label { color: var(--tone, inherit) }
label input { position: absolute; opacity: 0 }
label:has(:checked) { border-color: transparent; background: var(--tone, var(--text)); color: var(--card) }

section { overflow: hidden }
.check { margin-top: -1px; border-top: 1px solid var(--line); scroll-margin-top: 6rem }
summary { display: grid; grid-template-columns: .6rem 4.4rem minmax(0, 19rem) minmax(0, 1fr) auto; gap: .1rem .75rem; align-items: baseline; padding: .5rem 1rem }
summary:hover { background: var(--well) }
summary::-webkit-details-marker { display: none }
summary::before { content: "›"; color: var(--soft); text-align: center }
[open] > summary::before { rotate: 90deg }
.label { border-radius: 5px; background: color-mix(in srgb, var(--tone) 13%, transparent); color: var(--tone); font-size: .72rem; font-weight: 700; line-height: 1.9; text-align: center; text-transform: uppercase }
.message { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.not-run .message, .pass .message { color: var(--soft) }
[open] .gist { display: none }
[open] .message { white-space: pre-wrap }
[open] .id { font-weight: 700 }
.kind, dt { font-size: .8rem }
dl { display: grid; grid-template-columns: 5.75rem minmax(0, 1fr); gap: .45rem .75rem; align-items: baseline; padding: .25rem 1rem 1rem }
dt { text-align: right }
dd:has(.copy) { display: flex; flex-wrap: wrap; gap: .2rem .4rem; align-items: baseline }
dd > small { width: 100% }
dd > img { max-width: 100%; border: 1px solid var(--line); border-radius: 4px; vertical-align: top }
pre { flex: 1; max-height: 26rem; overflow: auto; padding: .4rem .7rem; border-radius: 4px; background: var(--well); white-space: pre-wrap }
pre.expected { box-shadow: inset 3px 0 var(--green) }
pre.actual { box-shadow: inset 3px 0 var(--tone) }
#nothing { padding: 2rem; text-align: center }

@media (max-width: 50rem) {
  form { position: static }
  summary { grid-template-columns: .6rem 4.4rem minmax(0, 1fr) }
  .message { grid-column: 2 / -1 }
  .kind { display: none }
  dl { grid-template-columns: minmax(0, 1fr) }
  dt { text-align: left }
}
@media (scripting: none) { form, .copy { display: none } }
`;
