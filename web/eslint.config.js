import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import ts from "typescript-eslint";

export default [
  { ignores: ["dist", "test-results", "src/backend/server/wasm"] },
  js.configs.recommended,
  ...ts.configs.recommendedTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      // Back ends are plain objects whose functions use no `this`.
      "@typescript-eslint/unbound-method": "off",
      "no-restricted-syntax": [
        "error",
        {
          selector: "[name='dangerouslySetInnerHTML'], [property.name=/^(inner|outer|insertAdjacent)HTML$/]",
          message: "Names, cards and previews are untrusted: they stay text.",
        },
      ],
    },
  },
  {
    files: ["src/**"],
    plugins: { "react-hooks": hooks },
    rules: { "react-hooks/rules-of-hooks": "error", "react-hooks/exhaustive-deps": "error" },
  },
  { files: ["**/*.js"], ...ts.configs.disableTypeChecked },
];
