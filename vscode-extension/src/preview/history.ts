import type { ModelPreview } from "../protocol";
import type { Content } from "./messages";

/** Remembers the last sound models of one file, so that half-typed text does not wreck the preview. */
export class History {
  private sound: ModelPreview[] = [];

  constructor(readonly uri: string) {}

  /** What to show, given what was read and the first error in the text. */
  next(models: ModelPreview[], error: string | undefined): Content {
    const { uri } = this;
    if (models.length > 0 && error === undefined) {
      this.sound = models;
      return { uri, models };
    }
    const cause = error ?? "This file holds no activity diagram or state chart";
    if (this.sound.length > 0)
      return { uri, models: this.sound, notice: `${cause}. This is the last good diagram.` };
    return { uri, models, notice: models.length > 0 ? `${cause}. This is what could be read.` : `${cause}.` };
  }
}
