import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import globals from "globals";
import ts from "typescript-eslint";

// One thought a line. Prettier does the layout; these rules refuse what it cannot make readable.
const readability = {
  curly: ["error", "multi-line"],
  "max-lines": ["error", 300],
  "no-cond-assign": ["error", "always"],
  "no-multi-assign": "error",
  "no-nested-ternary": "error",
  "no-return-assign": ["error", "always"],
  "no-sequences": ["error", { allowInParentheses: false }],
  "one-var": ["error", "never"],
  "no-restricted-syntax": [
    "error",
    {
      selector: ":not(ExpressionStatement, ForStatement) > :matches(AssignmentExpression, UpdateExpression)",
      message: "Give this assignment a statement of its own.",
    },
    { selector: "TemplateLiteral TemplateLiteral", message: "Name the inner template." },
  ],
};

const noSleeping = {
  "no-restricted-properties": [
    "error",
    { property: "waitForTimeout", message: "Wait for something that the page or the server shows." },
  ],
};

export default ts.config(
  { ignores: ["dist", "src/api/schema.d.ts"] },
  js.configs.recommended,
  { rules: readability },
  { files: ["src/**/messages.ts"], rules: { "max-lines": "off" } },
  { files: ["**/*.ts"], extends: [ts.configs.recommended] },
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { "react-hooks": hooks },
    rules: { "react-hooks/rules-of-hooks": "error", "react-hooks/exhaustive-deps": "error" },
  },
  { files: ["test/**"], languageOptions: { globals: globals.node }, rules: noSleeping },
);
