// A reviewer's keys and clicks take turns, so that they do the same however slow the server is.

const NAMES = { Enter: "↵", Backspace: "⌫" };

/**
 * `root` is busy while a turn is under way. A turn that fails ends those behind it, since they were meant for
 * what would have come next. `stopped` then gets the error, and the keys that were not used.
 */
export function turnsIn(root, stopped) {
  const waiting = [];
  const turns = {
    taken: 0,
    isBusy: false,
    /** Ends the turns that wait, and gives their keys. */
    drop: () => waiting.splice(0).map(({ key = "" }) => NAMES[key] ?? (/^[A-Z]\w+$/.test(key) ? ` ${key} ` : key)).join(""),
    async take(action, key) {
      waiting.push({ action, key });
      turns.taken += 1;
      if (turns.isBusy) return;
      [turns.isBusy, root.ariaBusy] = [true, "true"];
      try {
        while (waiting.length) await waiting.shift().action();
      } catch (error) {
        stopped(error, turns.drop());
      } finally {
        [turns.isBusy, root.ariaBusy] = [false, null];
      }
    },
  };
  return turns;
}

/** Does to `input` what a key that had to wait would have done. `text` is what it types, if anything. */
export function typeInto(input, key, text) {
  const { selectionStart: start, selectionEnd: end, value } = input;
  const [before, after] = start === end ? [Math.max(start - 1, 0), end + 1] : [start, end];
  const caret = { ArrowLeft: before, ArrowRight: after, Home: 0, End: value.length }[key];
  if (text) input.setRangeText(text, start, end, "end");
  else if (key === "Backspace") input.setRangeText("", before, end, "end");
  else if (key === "Delete") input.setRangeText("", start, after, "end");
  else if (caret != null) input.setSelectionRange(caret, caret);
}
