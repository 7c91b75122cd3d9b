import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["dist"] },
  js.configs.recommended,
  ...typescript.configs.strict.map((config) => ({ ...config, files: ["**/*.ts"] })),
  {
    files: ["test/page/*.js"],
    languageOptions: { globals: { document: "readonly", window: "readonly" } },
  },
  { rules: { eqeqeq: "error", "prefer-const": "error" } },
];
