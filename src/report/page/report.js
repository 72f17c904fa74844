// Draws the report's web page from the JSON document that page.c embeds in it. docs/report.md lists
// the fields. In them, a symbol's outcome is its "fate", and what stopped LTO is "obstacles".
//
// A symbol or a file can have any name, so names reach the page only as text nodes and attributes,
// and never as markup.
/* global BigInt */
'use strict';

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId('data').textContent);
const OUTCOME_HUES = { inlined: 145, removed: 275, local: 210, visible: 32 };
const KIND_HUES = { stored: 215, load_image: 32, copied: 55, uninitialised: 145, reserved: 275, gap: 0 };
const regions = report.regions || [];
const LARGEST_SHOWN = 10;
const MOST_BOXES = 120;
const ROWS_AT_ONCE = 25;
const MOST_ITEMS = 500;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function tinted(element, hue) {
  element.style.setProperty('--hue', hue);
  return element;
}

function fill(id, children) {
  byId(id).replaceChildren();
  children.forEach((child) => byId(id).append(child));
}

const spellCount = (count) => count.toLocaleString('en');
const spellTime = (ms) => (ms < 1000 ? `${ms.toFixed(1)} ms` : `${(ms / 1000).toFixed(2)} s`);
const sum = (values) => values.reduce((a, b) => a + b, 0);
const withoutFolders = (name) => name.replace(/^\/[^()]*\//, '');

function spellSize(size) {
  const power = size ? Math.floor(Math.log2(size) / 10) : 0;
  return power ? `${(size / 1024 ** power).toFixed(1)} ${'KMGTPE'[power - 1]}iB` : `${size} B`;
}

// The variants of a constructor or destructor have one name and one outcome, and are shown once.
const irSymbols = [...new Map((report.lto ? report.lto.symbols : [])
  .map((symbol) => [`${symbol.name}\n${symbol.file}`, symbol])).values()];

// The summary

function showSummary() {
  const card = (title, figure, note) =>
    make('div', { className: 'card' }, make('small', {}, title), make('strong', {}, figure), make('small', {}, note));
  const { saved, total, objects } = report.size;
  const jobs = report.time.jobs.filter((job) => !job.is_whole);
  const cached = (list) => list.filter((job) => job.outcome.startsWith('cached')).length;
  const outcomes = irSymbols.map((symbol) => symbol.fate);
  const count = (outcome) => outcomes.filter((other) => other === outcome).length;
  const jobNote = jobs.length ? `${spellCount(jobs.length)} LTO jobs, ${spellCount(cached(jobs))} cached` : `by weld ${report.weld}`;
  fill('summary', [
    report.failed
      ? Object.assign(card('Output', 'Not written', 'the link failed'), { className: 'card alarm' })
      : card('Size', spellSize(total), `${spellCount(objects.length - 1)} objects, for ${report.target}`),
    card('Saved by the linker', spellSize(sum(Object.values(saved))),
      `${spellSize(saved.garbage_collection)} collected, ${spellSize(saved.folding)} folded, ${spellSize(saved.merging)} merged`),
    report.lto
      ? card('Symbols that LTO eliminated', `${spellCount(count('inlined') + count('removed'))} of ${spellCount(outcomes.length)}`,
        Object.keys(OUTCOME_HUES).map((outcome) => `${spellCount(count(outcome))} ${outcome}`).join(', '))
      : card('LTO', 'None', 'no IR was compiled'),
    card('Link time', spellTime(report.time.total), !jobs.length && cached(report.time.jobs) ? 'with all of LTO from the cache' : jobNote),
  ]);
}

function showMissedOptimisations() {
  const { obstacles: causes = [], no_remarks_because: whyNoRemarks } = report.lto || {};
  const parts = causes.map(({ title, advice, items }) => {
    const shown = items.slice(0, MOST_ITEMS);
    if (items.length > MOST_ITEMS) shown.push(`and ${spellCount(items.length - MOST_ITEMS)} more`);
    return make('details', {},
      make('summary', {}, make('b', {}, spellCount(items.length)), title, make('small', {}, advice || '')),
      make('ul', { tabIndex: 0 }, ...shown.map((item) => make('li', {}, item))));
  });
  if (!parts.length) parts.push(report.lto ? 'Nothing.' : report.no_lto_because);
  if (whyNoRemarks) parts.push(make('p', {}, `Inlining is not shown, because ${whyNoRemarks}.`));
  fill('causes', parts);
}

// Memory regions

const spellBytes = (size) => `${spellCount(size)} B`;

// Each column is a heading and a class, and each row is a list of the cells' contents.
function makeTable(columns, rows) {
  return make('table', {},
    make('thead', {}, make('tr', {}, ...columns.map(([heading, className]) => make('th', { className }, heading)))),
    make('tbody', {}, ...rows.map((row) =>
      make('tr', {}, ...row.map((cell, i) => make('td', { className: columns[i][1] }, ...[cell].flat()))))));
}

function describePlacement({ kind, size, full_size: fullSize, run_address: run, load_address: load }) {
  if (kind === 'free') return [];
  const notes = [kind === 'copied' && `from ${load}`, kind === 'load_image' && `for ${run}`,
    size < fullSize && `overlaps the above, and adds ${spellBytes(size)}`];
  return [tinted(make('span', { className: 'tag' }, kind.replace('_', ' ')), KIND_HUES[kind]), notes.filter(Boolean).join('; ')];
}

// Draws the region to scale. A frame marks what lies past its end.
function drawRegion({ origin, length, overflow, sections }) {
  const percent = (size) => `${(100 * size) / (length + overflow)}%`;
  const bars = sections.filter(({ size }) => size).map((section) => {
    const start = Number(BigInt(section.address) - BigInt(origin)) + section.full_size - section.size;
    const bar = make('span', { className: 'bar', title: `${nameSection(section)}\n${spellBytes(section.size)}` },
      make('span', {}, section.size / (length + overflow) > 0.04 ? section.name : ''));
    Object.assign(bar.style, { left: percent(start), width: percent(section.size) });
    return tinted(bar, KIND_HUES[section.kind]);
  });
  const excess = make('span', { className: 'excess', hidden: !overflow });
  excess.style.width = percent(overflow);
  return make('span', { className: 'track' }, ...bars, excess);
}

function listLargest(heading, entries, describe) {
  const largest = entries.filter(({ name }) => name !== '(no symbol)').sort((a, b) => b.size - a.size).slice(0, LARGEST_SHOWN);
  return makeTable([['Size', 'number'], [heading, '']], largest.map((entry) => [spellBytes(entry.size), describe(entry)]));
}

function describeRegion(region) {
  const { name, origin, length, used, uncounted, free, overflow, sections, archives, objects } = region;
  const share = length ? ` (${((100 * used) / length).toFixed(2)}%)` : '';
  const nameFile = (file) => make('span', { title: file.name }, withoutFolders(file.name));
  const heading = make('summary', {}, make('b', {}, name),
    `${spellCount(used)} of ${spellCount(length)} bytes used${share}, ${spellCount(free)} free, at ${origin}`,
    make('strong', { className: 'alarm' }, overflow ? ` · overflows by ${spellCount(overflow)} bytes` : ''),
    make('small', {}, uncounted ? `Sections placed by address take ${spellCount(uncounted)} more bytes, which --print-memory-usage does not count.` : ''),
    drawRegion(region));
  return make('details', { open: overflow > 0 }, heading,
    makeTable([['Address', 'name address'], ['Size', 'number'], ['Section', 'name'], ['Use', '']],
      sections.map((section) => [section.address, spellBytes(section.full_size), section.name, describePlacement(section)])),
    make('div', { className: 'largest', hidden: !region.total },
      listLargest('Largest archives', archives, nameFile), listLargest('Largest objects', objects, nameFile),
      listLargest('Largest symbols', region.symbols, (symbol) => [symbol.name, ' ', make('small', {}, nameFile(objects[symbol.object]))])));
}

function showRegions() {
  fill('regions', regions.map(describeRegion));
  byId('space').append(...regions.map(({ name }) => make('option', {}, name)));
  // The size map starts with the first region that overflows, or else with the file.
  byId('space').selectedIndex = 1 + regions.findIndex(({ overflow }) => overflow);
  byId('memory').hidden = byId('to-memory').hidden = byId('space').parentNode.hidden = !regions.length;
}

// The size map, which is a treemap. Each box is a group: a list of symbols, and the levels by which
// they have yet to be divided. The trail is the groups that have been opened, outermost first.

// The map shows one breakdown at a time: that of the file, or that of a memory region.
const breakdown = () => [report.size, ...regions][byId('space').selectedIndex];
const nameSection = ({ name, kind }) => (kind === 'load_image' ? `${name} (load image)` : name);
const LEVELS = {
  section: { key: (symbol) => symbol.section, name: (key) => nameSection(breakdown().sections[key]) },
  archive: { key: (symbol) => breakdown().objects[symbol.object].archive, name: (key) => breakdown().archives[key].name },
  object: { key: (symbol) => symbol.object, name: (key) => breakdown().objects[key].name },
  symbol: { key: (symbol) => symbol.name, name: (key) => key },
};
let trail = [];

function groupsOf({ symbols, levels }) {
  const level = LEVELS[levels[0]];
  const groups = new Map();
  for (const symbol of symbols) {
    const key = level.key(symbol);
    if (!groups.has(key)) groups.set(key, { name: level.name(key), size: 0, symbols: [], levels: levels.slice(1) });
    groups.get(key).symbols.push(symbol);
    groups.get(key).size += symbol.size;
  }
  const sorted = [...groups.values()].sort((a, b) => b.size - a.size);
  // A single box would show nothing new, so its level is skipped.
  if (sorted.length === 1 && levels.length > 1) return groupsOf(sorted[0]);
  const rest = sorted.splice(MOST_BOXES);
  if (rest.length) {
    const size = sum(rest.map((group) => group.size));
    sorted.push({ name: `${spellCount(rest.length)} more`, size, symbols: rest.flatMap((group) => group.symbols), levels });
  }
  return sorted;
}

// Lays out a squarified treemap. Each strip of boxes runs along the shorter side of the rectangle
// that is still free, and takes more boxes for as long as its worst aspect ratio does not grow.
function tile(groups, free) {
  let left = sum(groups.map((group) => group.size));
  const boxes = [];
  while (boxes.length < groups.length) {
    const [across, along] = free.width > free.height ? ['width', 'height'] : ['height', 'width'];
    const start = { width: 'left', height: 'top' };
    const rest = groups.slice(boxes.length);
    const depthOf = (count) => (free[across] * sum(rest.slice(0, count).map((group) => group.size))) / left;
    const lengthOf = (group, count) => (group.size / left) * free[across] * (free[along] / depthOf(count));
    const worst = (count) => Math.max(...rest.slice(0, count).map((group) =>
      Math.max(depthOf(count) / lengthOf(group, count), lengthOf(group, count) / depthOf(count))));
    let count = 1;
    while (count < rest.length && worst(count + 1) <= worst(count)) count++;
    const depth = depthOf(count);
    let at = free[start[along]];
    for (const group of rest.slice(0, count)) {
      boxes.push({ [start[across]]: free[start[across]], [across]: depth, [start[along]]: at, [along]: lengthOf(group, count) });
      at += lengthOf(group, count);
    }
    left -= sum(rest.slice(0, count).map((group) => group.size));
    free = { ...free, [start[across]]: free[start[across]] + depth, [across]: free[across] - depth };
  }
  return boxes;
}

function goTo(groups) {
  trail = groups;
  showTreemap();
  (byId('treemap').firstChild || byId('grouping')).focus();
}

function openGroup(group) {
  if (group.levels.length) return goTo([...trail, group]);
  byId('search').value = group.name.startsWith('(') ? '' : group.name;
  byId('search').focus();
  return showSymbols();
}

function showTreemap() {
  const groups = groupsOf(trail[trail.length - 1]);
  const boxes = tile(groups, { left: 0, top: 0, width: byId('treemap').clientWidth, height: byId('treemap').clientHeight });
  fill('treemap', groups.map((group, i) => {
    const size = `${spellSize(group.size)} · ${((100 * group.size) / breakdown().total).toFixed(1)}%`;
    const labels = boxes[i].width > 44 && boxes[i].height > 24 ? [withoutFolders(group.name), size] : [];
    const box = make('button', { className: 'box', title: `${group.name}\n${size}`, onclick: () => openGroup(group) },
      ...labels.slice(0, boxes[i].height > 44 ? 2 : 1).map((label) => make('span', {}, label)));
    Object.entries(boxes[i]).forEach(([side, pixels]) => box.style.setProperty(side, `${pixels}px`));
    return tinted(box, (215 + 47 * i) % 360);
  }));
  fill('trail', trail.flatMap((group, i) =>
    [i ? ' › ' : '', make('button', { onclick: () => goTo(trail.slice(0, i + 1)) }, group.name)]));
}

function resetTreemap() {
  const levels = byId('grouping').value === 'section' ? ['section', 'archive', 'object', 'symbol'] : ['archive', 'object', 'section', 'symbol'];
  trail = [{ name: breakdown().name || report.output, symbols: breakdown().symbols, levels }];
  showTreemap();
}

function moveInTreemap(event) {
  const { previousSibling, nextSibling } = event.target;
  const neighbour = { ArrowLeft: previousSibling, ArrowUp: previousSibling, ArrowRight: nextSibling, ArrowDown: nextSibling }[event.key];
  if (neighbour) neighbour.focus();
  else if (['Escape', 'Backspace'].includes(event.key) && trail.length > 1) goTo(trail.slice(0, -1));
  else return;
  event.preventDefault();
}

// The symbol table, which has the symbols of the IR and the other symbols of the output

function listSymbols() {
  const known = new Set(irSymbols.map((symbol) => symbol.name));
  // Variables such as those of .bss have no bytes in the file, so only a region lists them.
  const native = [report.size, ...regions].flatMap(({ symbols: shares, sections, objects }) => shares
    .filter(({ section }) => [undefined, 'uninitialised'].includes(sections[section].kind))
    .filter(({ name }) => name !== '(no symbol)' && !known.has(name))
    .map(({ name, size, object }) => ({ name, size, file: objects[object].name })));
  return irSymbols.concat(native).sort((a, b) => b.size - a.size);
}

const symbols = listSymbols();
let rowLimit = ROWS_AT_ONCE;

function describeOutcome({ fate: outcome, kept_by: keptBy, inlined_into: callers, is_shared: isAmbiguous }) {
  if (!outcome) return [];
  const shown = callers.slice(0, 6).join(', ') + (callers.length > 6 ? ` and ${callers.length - 6} more` : '');
  const notes = [keptBy && `kept by ${keptBy.name}`, callers.length && `${outcome === 'inlined' ? '' : 'also inlined '}into ${shown}`,
    isAmbiguous && 'or another symbol with this name'];
  return [tinted(make('span', { className: 'tag' }, outcome), OUTCOME_HUES[outcome]), notes.filter(Boolean).join('; ')];
}

function showSymbols(more = 0) {
  rowLimit = more ? rowLimit + more : ROWS_AT_ONCE;
  const pattern = new RegExp(byId('search').value.trim().replace(/[^\w\s]/g, '\\$&'), 'i');
  const outcome = byId('outcome').value;
  const found = symbols.filter((symbol) =>
    (!outcome || symbol.fate === outcome) && (pattern.test(symbol.name) || pattern.test(symbol.file) || pattern.test(symbol.symbol || '')));
  fill('rows', found.slice(0, rowLimit).map((symbol) => make('tr', {},
    make('td', { className: 'number' }, symbol.size ? spellSize(symbol.size) : '–'),
    make('td', { className: 'name' }, symbol.name),
    make('td', { title: symbol.file }, withoutFolders(symbol.file)),
    make('td', {}, ...describeOutcome(symbol)))));
  byId('matches').textContent = `${spellCount(Math.min(rowLimit, found.length))} of ${spellCount(found.length)} symbols.`;
  byId('more').hidden = found.length <= rowLimit;
}

// The timeline

function laneOf(job) {
  if (job.is_whole) return 'Compilers';
  if (job.outcome === 'ran elsewhere') return 'Elsewhere';
  return job.lane ? `Jobs, lane ${job.lane}` : 'Jobs, together';
}

function showTime() {
  const { phases, jobs, total } = report.time;
  const lanes = new Map([['Phases', phases], ['Compilers', []]]);
  for (const job of jobs.filter((each) => each.end > each.start).sort((a, b) => a.lane - b.lane)) {
    if (!lanes.has(laneOf(job))) lanes.set(laneOf(job), []);
    lanes.get(laneOf(job)).push(job);
  }
  const bar = ({ name, start, end, outcome, miss_cause: cause }) => {
    const title = [name, spellTime(end - start), outcome, cause].filter(Boolean).join('\n');
    const element = make('div', { className: 'bar', title }, make('span', {}, (end - start) / total > 0.04 ? name : ''));
    Object.assign(element.style, { left: `${(100 * start) / total}%`, width: `${(100 * (end - start)) / total}%` });
    return tinted(element, !outcome ? 215 : outcome.startsWith('cached') ? 145 : 32);
  };
  fill('timeline', [...lanes].filter(([, spans]) => spans.length).map(([name, spans]) =>
    make('div', { className: 'lane' }, make('small', {}, name), make('div', { className: 'track' }, ...spans.map(bar)))));
  fill('job-rows', [...jobs, ...phases].map(({ name, start, end, outcome, miss_cause: cause }) => make('tr', {},
    make('td', { className: 'number' }, spellTime(end - start)), ...[name, outcome, cause].map((text) => make('td', {}, text || '')))));
}

// Start-up

document.title = `${report.output}: link report`;
byId('output').textContent = report.output;
byId('outcome').append(...Object.keys(OUTCOME_HUES).map((outcome) => make('option', {}, outcome)));
byId('outcome').parentNode.hidden = !report.lto;
byId('grouping').onchange = byId('space').onchange = resetTreemap;
byId('treemap').onkeydown = moveInTreemap;
byId('search').oninput = byId('outcome').onchange = () => showSymbols();
byId('more').onclick = () => showSymbols(8 * ROWS_AT_ONCE);
document.body.classList.toggle('without-lto', !report.lto);
document.onkeydown = (event) => {
  if (event.key !== '/' || event.target === byId('search')) return;
  event.preventDefault();
  byId('search').focus();
};
showSummary();
showRegions();
showMissedOptimisations();
showSymbols();
showTime();
resetTreemap();
window.onresize = showTreemap;
