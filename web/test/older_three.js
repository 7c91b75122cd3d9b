// With `node --import`, "three" is the oldest release that the package supports.

import { register } from "node:module";

const hook = `export const resolve = (name, context, next) =>
  next(name.replace(/^three(?=$|\\/)/, "three-r170"), context);`;
register(`data:text/javascript,${encodeURIComponent(hook)}`);
