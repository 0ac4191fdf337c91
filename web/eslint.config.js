import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const markup = "Users' text stays text.";

export default defineConfig(
  js.configs.recommended,
  {
    files: ["**/*.ts", "**/*.tsx"],
    extends: [typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: "error",
      "no-console": "error",
      "no-restricted-properties": ["error", { object: "Math", property: "random" }],
      "no-restricted-syntax": [
        "error",
        {
          selector: "[name=/^(dangerouslySetInner|inner|outer|insertAdjacent)HTML$/]",
          message: markup,
        },
      ],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      // It would put an iterator in the loops over a whole vocabulary.
      "@typescript-eslint/prefer-for-of": "off",
    },
  },
  {
    files: ["src/core/**"],
    rules: {
      "no-restricted-globals": ["error", "window", "document", "navigator", "fetch", "self"],
      "no-restricted-imports": ["error", { patterns: ["**/app/*", "**/worker/*", "*preact*"] }],
    },
  },
);
