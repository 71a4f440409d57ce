import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv", ".tools"] },
  js.configs.recommended,
  {
    files: ["fleet/designer/page/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      // Users' text must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  {
    files: ["templates/plugin/**"],
    // It reads the colour codes of a status line.
    rules: { eqeqeq: "error", "prefer-const": "error", "no-control-regex": "off" },
  },
];
