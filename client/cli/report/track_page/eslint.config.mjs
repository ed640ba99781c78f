// TypeScript checks names and types: see tsconfig.json.
const rules = [
  "array-callback-return",
  "consistent-return",
  "eqeqeq",
  "no-constant-condition",
  "no-duplicate-imports",
  "no-eval",
  "no-fallthrough",
  "no-implied-eval",
  "no-new-func",
  "no-param-reassign",
  "no-self-compare",
  "no-shadow",
  "no-unreachable",
  "no-unused-private-class-members",
  "no-unused-vars",
  "no-var",
  "prefer-const",
];
const markupProperties = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  {
    rules: {
      ...Object.fromEntries(rules.map((rule) => [rule, "error"])),
      "max-lines-per-function": ["error", 80],
      "no-restricted-properties": [
        "error",
        ...markupProperties.map((property) => ({ property, message: "Insert text nodes." })),
      ],
    },
  },
];
