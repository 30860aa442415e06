#pragma once

namespace laegis::report {

inline constexpr auto page_preamble = R"(<meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"/>
)";

// The colours in brackets are those of charts/canvas.h.
inline constexpr auto page_style = R"(
:root { color-scheme: light dark; --ink: #1f2933; --quiet: #52606d; --paper: #fff; --tint: #f3f5f7;
  --faint: #e4e7eb; --rule: #d0d5db; --link: #0072b2; --notice: #fdf6e5; scroll-padding-top: 56px }
body { margin: 0 auto; padding: 36px 24px; max-width: 1042px; color: var(--ink);
  background: var(--paper); font: 15px/1.5 Helvetica, Arial, sans-serif; overflow-wrap: break-word }
h1 { margin: 0 0 6px; font-size: 28px; line-height: 1.2 }
h2 { margin: 44px 0 10px; font-size: 20px }
p { margin: 8px 0 14px; max-width: 56em; color: var(--quiet) }
.answer { font-size: 19px; line-height: 1.4; color: var(--ink) }
nav { display: flex; flex-wrap: wrap; gap: 4px 24px; padding: 10px 0; border: solid var(--rule);
  border-width: 1px 0 }
.menus { position: sticky; top: 0; z-index: 1; padding: 8px 0; background: var(--paper);
  border-bottom: 1px solid var(--rule) }
a { color: var(--link); text-decoration: none }
a:hover { text-decoration: underline }
dl { display: flex; flex-wrap: wrap; gap: 12px; margin: 14px 0 }
dl div { flex: 1 1 110px; min-width: 0; padding: 10px 16px; border-radius: 6px; background: var(--tint) }
dt { font-size: 13px; color: var(--quiet) }
dd { margin: 0; font-size: 21px; font-weight: 600 }
figure { position: relative; margin: 14px 0; border: 1px solid var(--rule); border-radius: 6px;
  overflow: hidden; break-inside: avoid }
svg { display: block; width: 100%; height: auto }
svg text:not(:has(title)) { pointer-events: none }
.narrow, .hint { display: none }
button, select { padding: 4px 10px; border: 1px solid var(--rule); border-radius: 4px; font: inherit;
  color: inherit; background: var(--paper) }
select { max-width: 70%; margin-left: 8px }
button { position: absolute; bottom: 8px; right: 8px; font-size: 12px; cursor: pointer }
button:hover { border-color: var(--link); color: var(--link) }
figure:has(.scrolls), figure:has(.wide) { padding-bottom: 14px }
.table, .scrolls { overflow-x: auto }
.table { margin: 14px 0 }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 4px 12px; border-bottom: 1px solid var(--faint); text-align: right }
td { white-space: nowrap }
th { border-color: #8c939b; vertical-align: bottom }
tr:hover td { background: var(--tint) }
.text { text-align: left; vertical-align: top; white-space: normal }
th.text { vertical-align: bottom }
td.text:first-child { min-width: 9em }
.notice { padding: 6px 12px; border-left: 3px solid #e69f00; background: var(--notice); max-width: none;
  color: var(--ink) }
summary { cursor: pointer; color: var(--link) }
footer { margin-top: 44px; font-size: 13px; color: var(--quiet) }
@media screen and (max-width: 860px) {
  body { padding: 20px 12px }
  .wide { display: none }
  .narrow { display: block; max-width: 520px; margin: 0 auto }
  .scrolls svg { width: 1040px }
  .hint { display: block; position: absolute; left: 8px; bottom: 12px; font-size: 12px; color: var(--quiet) }
  figure:has(.scrolls), figure:has(.wide) { padding-bottom: 40px }
  th, td { padding: 4px 6px }
  td.text { min-width: 6em; overflow-wrap: anywhere }
}
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e4e7eb; --quiet: #aab4bf; --paper: #14191f; --tint: #212932; --faint: #2c3540;
    --rule: #46525f; --link: #6cbcf0; --notice: #33290f }
  [fill="#1f2933"] { fill: var(--ink) }
  [fill="#fff"] { fill: var(--paper) }
  [stroke="#1f2933"] { stroke: var(--ink) }
  [stroke="#e4e7eb"] { stroke: var(--faint) }
  [fill="#332288"] { fill: #8f80e8 }
  [stroke="#332288"] { stroke: #8f80e8 }
  [fill="#882255"] { fill: #b8467f }
}
@media print { button, nav { display: none } .menus { position: static } }
)";

// Nothing of the user's is ever written into this.
inline constexpr auto page_script = R"(
for (const button of document.querySelectorAll('button')) button.onclick = () => {
  const svg = [...button.parentNode.querySelectorAll('svg')].find(each => each.getBoundingClientRect().width);
  const name = svg.firstChild.textContent.toLowerCase().match(/[\p{L}\p{N}]+/gu) || ['chart'];
  const link = document.createElement('a');
  link.download = name.join('-').slice(0, 100) + '.svg';
  link.href = URL.createObjectURL(
    new Blob([new XMLSerializer().serializeToString(svg)], {type: 'image/svg+xml'}));
  link.click();
};
for (const menu of document.querySelectorAll('select')) menu.onchange = () => {
  for (const view of document.querySelectorAll(`[data-${menu.name}]`))
    view.hidden = !view.dataset[menu.name].split(' ').includes(String(menu.selectedIndex));
};
)";

} // namespace laegis::report
