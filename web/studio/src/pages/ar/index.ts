import { hint, section } from "../../shell/controls.js";
import type { Mount } from "../../shell/page.js";

export const mount: Mount = ({ panel }) => {
  panel.append(section("AR", [hint("This page is not built yet.")]));
  return Promise.resolve({ close() {} });
};
