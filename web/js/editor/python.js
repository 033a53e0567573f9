// Loaded only when a Python file is first shown.

import { globalCompletion, localCompletionSource, pythonLanguage } from "@codemirror/lang-python";
import { indentUnit } from "@codemirror/language";
import { packageCompletion, packageHelp } from "./package-help.js";
import { whereHelpful } from "./suggestions.js";

export const support = [
  pythonLanguage,
  [localCompletionSource, globalCompletion, packageCompletion].map((source) =>
    pythonLanguage.data.of({ autocomplete: whereHelpful(source) }),
  ),
  packageHelp,
  indentUnit.of("    "),
];
