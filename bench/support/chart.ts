export interface Panel {
  title: string;
  /** Milliseconds, one for each size. */
  series: { label: string; values: number[] }[];
}

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [300, 270, 52, 24, 66, 44];
const COLOURS = ["#0b62c4", "#6e7781"];
const TICKS = ["0.1 ms", "1 ms", "10 ms", "100 ms", "1 s", "10 s", "100 s"];

/** An SVG of time against library size, with a panel for each kind of work and both axes logarithmic. */
export function chartOf(sizes: number[], panels: Panel[]): string {
  const drawn = panels.map((panel, at) => `<g transform="translate(${at * WIDTH})">\n${panelOf(sizes, panel)}\n</g>`);
  const box = `viewBox="0 0 ${panels.length * WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="12" fill="#1f2328"`;
  const title = "<title>Time against the number of skills</title>";
  const paper = '<rect width="100%" height="100%" fill="#fff"/>';
  return [`<svg xmlns="http://www.w3.org/2000/svg" ${box}>`, title, paper, ...drawn, "</svg>\n"].join("\n");
}

function panelOf(sizes: number[], { title, series }: Panel): string {
  const powers = series.flatMap(({ values }) => values.map(Math.log10));
  const [low, high] = [Math.floor(Math.min(...powers)), Math.ceil(Math.max(...powers))];
  const x = (at: number): number => LEFT + (at * (WIDTH - LEFT - RIGHT)) / (sizes.length - 1);
  const y = (power: number): number => Math.round(TOP + ((high - power) * (HEIGHT - TOP - BOTTOM)) / (high - low));
  const text = (left: number, top: number, more: string, content: string): string =>
    `<text x="${left}" y="${top}" ${more}>${content}</text>`;
  const grid = Array.from({ length: high - low + 1 }, (_, step) => low + step).flatMap((power) => [
    `<path d="M${LEFT} ${y(power)}H${WIDTH - RIGHT}" stroke="#d8dee4"/>`,
    text(LEFT - 6, y(power) + 4, 'text-anchor="end"', TICKS[power + 1] ?? ""),
  ]);
  const lines = series.flatMap(({ label, values }, line) => {
    const points = values.map((value, at) => [x(at), y(Math.log10(value))]);
    return [
      `<polyline points="${points.join(" ")}" fill="none" stroke="${COLOURS[line]}" stroke-width="2"/>`,
      ...points.map(([left, top]) => `<circle cx="${left}" cy="${top}" r="3" fill="${COLOURS[line]}"/>`),
      text(LEFT, 36 + 15 * line, `fill="${COLOURS[line]}"`, `● ${label}`),
    ];
  });
  return [
    text(LEFT, 18, 'font-weight="bold"', title),
    ...grid,
    ...sizes.map((size, at) => text(x(at), HEIGHT - 26, 'text-anchor="middle"', size.toLocaleString("en"))),
    text(x((sizes.length - 1) / 2), HEIGHT - 8, 'text-anchor="middle"', "skills"),
    ...lines,
  ].join("\n");
}
