// The app's own words for what the server says to people at a command line.

const ADVICE = [
  [/Give its password with --password \(password= in Python\)\./g, "Give its password."],
  [/Give it with --password \(password= in Python\), or in the app\./g, "Give it on the Review screen."],
  [/ \(--locale can settle that\)/g, " (a job's number and date format can settle that)"],
  [/, or give --locale\./g, ", or give a job its number and date format."],
  [/--locale can settle that\./g, "A job's number and date format can settle that."],
  [/ Raise budget\.seconds to allow more\./g, ""],
  [/Leave it out with --pages\./g, "Save the file again, or without that page."],
  [/ ?Use --profile tiny for a small test model, or --base-url URL for a server that is running\./g, " To choose another model, run “docjury init” in a terminal."],
  [/The batch has stopped\./g, "The job has stopped."],
  [/Finished rows are kept, apart from any that --prune dropped, and the same command goes on from there\./g, "What was read is kept, and Resume goes on from there."],
  [/Check the permissions.* and .*?\. (?=What was)/g, "Check that docjury may write to its folder. "],
  [/Free some space.* and .*?\. (?=What was)/g, "Free some space. "],
  [/Another batch is already running on .* choose another --out\./g, "Another docjury is reading this job. Wait for it."],
  [/(raise budget\.calls and budget\.seconds|set search\.sweep=true), or name the pages/g, "name the pages"],
  [/ To have it read, name it\./g, " To have it read, add it under another name."],
  [/ \(`duplicate_of=` in `docjury correct`\)/g, ""],
  [/ \(`schema=NAME` in `docjury correct`\)/g, ""],
  [/ files, or folders that hold them\./g, " files."],
];

export const plainly = (text) => ADVICE.reduce((said, [advice, plain]) => said?.replace(advice, plain), text);

/** Why an `answered` value can be trusted, by its `basis`. */
export const BASES = {
  proof: "The document proves it: a sum closes through it, its check digits hold, or its e-invoice says the same.",
  label: "It is printed by a label that means what was asked.",
  jury: "Another model or system read the same value.",
  text: "It has no label, but it was read alike from the page's image and from its text.",
};
