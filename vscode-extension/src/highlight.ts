import * as vscode from "vscode";
import { annotationTokens, TOKEN_TYPES } from "./annotations";
import { UNHIGHLIGHTED } from "./documents";

/** Colours the annotations of diagrams that open as plain text, without claiming a language for them. */
export function highlightPlainDiagrams(): vscode.Disposable {
  const provider: vscode.DocumentSemanticTokensProvider = {
    provideDocumentSemanticTokens(document) {
      const builder = new vscode.SemanticTokensBuilder();
      for (let line = 0; line < document.lineCount; line++) {
        for (const { start, length, type } of annotationTokens(document.lineAt(line).text)) {
          builder.push(line, start, length, TOKEN_TYPES.indexOf(type));
        }
      }
      return builder.build();
    },
  };
  const legend = new vscode.SemanticTokensLegend([...TOKEN_TYPES]);
  return vscode.languages.registerDocumentSemanticTokensProvider(UNHIGHLIGHTED, provider, legend);
}
