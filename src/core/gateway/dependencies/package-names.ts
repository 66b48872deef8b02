import { textOrNothing } from "../../skills/files";
import type { Skill } from "../../skills/skill";
import { type Manifest, normalizedName, packageName } from "./manifest";

/** `opencv-python-headless` provides the same module as `opencv-python`. */
const BUILD_VARIANT = /-(?:headless|binary)$/;
const SAME_NAME =
  "aiohttp anthropic boto3 click cryptography defusedxml duckdb httpx imageio jinja2 jsonschema lxml markdown matplotlib " +
  "networkx numpy openai openpyxl pandas pdf2image pdfplumber playwright plotly polars pyarrow pydantic pypdf pytest " +
  "reportlab requests rich scipy seaborn sympy tabulate torch tqdm typer urllib3 xlsxwriter";

/** Widely used Python modules, and the packages that provide them. */
const WELL_KNOWN = new Map([
  ...SAME_NAME.split(" ").map((name) => [name, name] as const),
  ...Object.entries({
    bs4: "beautifulsoup4",
    cv2: "opencv-python",
    dateutil: "python-dateutil",
    docx: "python-docx",
    dotenv: "python-dotenv",
    fitz: "pymupdf",
    PIL: "pillow",
    pptx: "python-pptx",
    sklearn: "scikit-learn",
    yaml: "pyyaml",
  }),
]);

/**
 * Returns a function that names the package for an imported module. Anyone can publish a package under a module's name,
 * so the name is never guessed: the manifest or an install command in the instructions gives it, or it is well known.
 */
export function packageFinder(skill: Skill): (module: string, manifest: Manifest) => string | undefined {
  const instructions = textOrNothing(skill.file);
  const wordsAfter = (command: RegExp): string[] =>
    [...instructions.matchAll(command)].flatMap(([, rest]) => rest!.match(/(?<![^\s"'])@?\w[\w./-]*/g) ?? []);
  const documented = {
    python: wordsAfter(/\b(?:pip3? install|uv add) ([^`#&|;\n]{1,300})/g),
    node: wordsAfter(/\b(?:npm (?:install|i)|(?:pnpm|yarn|bun) add) ([^`#&|;\n]{1,300})/g),
  };
  return (module, { ecosystem, packages, isInline }) => {
    const candidates = [...packages, ...documented[ecosystem]];
    if (ecosystem === "node") return candidates.find((entry) => packageName(entry) === module);
    const known = WELL_KNOWN.get(module);
    const provides = (entry: string): boolean =>
      normalizedName(entry).replace(BUILD_VARIANT, "") === normalizedName(known ?? module);
    // An inline block is the author's whole list.
    return isInline ? packages.find(provides) : (candidates.find(provides) ?? known);
  };
}
