import js from "@eslint/js";

const page = ["clearTimeout", "FormData", "setTimeout", "URLSearchParams", "window"];
const globals = Object.fromEntries(page.map((name) => [name, "readonly"]));

export default [js.configs.recommended, { languageOptions: { globals } }];
