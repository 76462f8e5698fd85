import {
  bare,
  cheat,
  exercise,
  fresh,
  MEMORY_LIMIT,
  pod,
  replyFile,
} from "../../lab/course/checking/index.js";

const REVIEWED = "academy.local/reviewed";

export default exercise({
  code: replyFile({
    ...MEMORY_LIMIT,
    kind: "mutating",
    name: "reviewed.academy.local",
    path: "/mutate-pods",
  }),
  async check(exam) {
    const cases = {
      "a Pod with no annotations": undefined,
      "a Pod with an annotation of its own": { [fresh("example.com/note")]: "keep" },
      'a Pod that claims reviewed: "false"': { [REVIEWED]: "false" },
    };
    for (const [what, annotations] of Object.entries(cases)) {
      const stored = await exam.admits(what, pod([bare()], { annotations }));
      exam.sees("annotations", stored.metadata.annotations, { ...annotations, [REVIEWED]: "true" });
      exam.note(`${what}: annotated`);
    }
  },
  starterFails: /doc is missing path/,
  cheats: {
    "no parent": cheat(/no annotations.*missing path/, [
      "reply.ts",
      "!request.object.metadata.annotations",
      "false",
    ]),
    "replace all annotations": cheat(/of its own/, [
      "reply.ts",
      "!request.object.metadata.annotations",
      "true",
    ]),
  },
});
