import { render } from "preact";
import type { PanelName } from "../../src/protocol/panels";
import { BrowsePage } from "../browse/browse-page";
import { QuestionPage } from "../review/question-page";
import { ReviewPage } from "../review/review-page";
import "./panel.css";

const PAGES = { browse: BrowsePage, review: ReviewPage, question: QuestionPage };

export function showPage(name: PanelName): void {
  const Page = PAGES[name];
  render(<Page />, document.body);
}
