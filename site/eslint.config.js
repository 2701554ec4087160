import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["static/wasm_exec.js"] },
  js.configs.recommended,
  {
    files: ["static/**/*.js"],
    languageOptions: { globals: { ...globals.browser, Go: "readonly", tubular: "readonly" } },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "File and column names must stay text: use textContent.",
        })),
      ],
    },
  },
];
