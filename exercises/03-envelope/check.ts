import {
  cheat,
  enforcesMemoryLimit,
  exercise,
  MEMORY_LIMIT,
  replyFile,
} from "../../lab/course/checking/index.js";

export default exercise({
  code: replyFile({ kind: "validating", ...MEMORY_LIMIT }),
  check: (exam) => enforcesMemoryLimit(exam, (offender) => ({ naming: [offender], code: 403 })),
  starterFails: /webhook response was absent/,
  cheats: {
    "allow everything": cheat(/expected denied/, [
      "reply.ts",
      "allowed: problem === undefined",
      "allowed: true",
    ]),
    "deny everything": cheat(/expected allowed/, [
      "reply.ts",
      "allowed: problem === undefined",
      "allowed: false",
    ]),
    "no status code": cheat(/happened HTTP 400/, ["reply.ts", "code: 403, ", ""]),
  },
});
