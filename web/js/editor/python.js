// Loaded only when a Python file is first shown.

import { python } from "@codemirror/lang-python";
import { indentUnit } from "@codemirror/language";

export const pythonSupport = [python(), indentUnit.of("    ")];
