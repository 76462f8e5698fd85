import { X509Certificate } from "node:crypto";
import { join, relative } from "node:path";
import { type Command, Option } from "commander";
import { formatTable } from "../lab/output/table.js";
import { colour, print, printable, printJson } from "../lab/output/terminal.js";
import {
  defaultPkiFolder,
  type IssuedCertificate,
  issueInFolder,
  refuseAuthorityFolder,
  refuseForeignLeaf,
  saveClusterIssued,
  saveSecret,
} from "../lab/ship/certificate-folder.js";
import { type Inspection, inspectFile } from "../lab/ship/inspect-file.js";
import { LabError } from "../lab/system/errors.js";
import { shellWord } from "../lab/system/shell.js";
import { ensureAuthority } from "../pki/authority.js";
import { hostsOf, serviceHosts } from "../pki/hosts.js";
import { type CertificateSummary, summarizeCertificate } from "../pki/inspect.js";
import { LEAF_DAYS } from "../pki/issue.js";
import { repeated, wholeNumber, withExamples } from "./support/options.js";

interface IssueOptions {
  dir?: string;
  host?: string[];
  service?: string;
  namespace?: string;
  days?: number;
  force?: boolean;
  viaCsr?: boolean;
  signer?: string;
  ca?: string;
  context?: string;
  json?: boolean;
}

const EXAMPLES = {
  init: ["hooklab pki init --dir certs"],
  issue: [
    "hooklab pki issue https://hook.example.com:8443/validate 10.0.0.5",
    "hooklab pki issue --service memlimit --namespace webhooks",
  ],
  inspect: ["hooklab pki inspect tls.crt --ca ca.b64 --host memlimit.webhooks.svc"],
};

export function define(command: Command): void {
  const subcommand = (name: keyof typeof EXAMPLES, summary: string): Command =>
    withExamples(command.command(name), ...EXAMPLES[name])
      .description(summary)
      .option("--dir <folder>", "where the files are kept (default: .hooklab/pki)")
      .option("--json", "print JSON");
  const clusterOption = (flags: string, help: string): Option =>
    new Option(flags, help).implies({ viaCsr: true });

  subcommand("init", "make the CA, or show the one that is there").action(
    async (options: { dir?: string; json?: boolean }) => {
      const folder = options.dir ?? defaultPkiFolder();
      const { cert } = await ensureAuthority(folder);
      report(
        cert,
        ["ca.crt", "ca.key", "ca.b64"].map((name) => join(folder, name)),
        options,
      );
    },
  );

  subcommand("issue", "issue a serving certificate for hosts, URLs or a Service")
    .argument("[hosts...]", "URLs, DNS names or IP addresses that the apiserver will call")
    .option("--host <host>", "the same as an argument; may be repeated", repeated)
    .option("--service <name[.namespace]>", "add a Service's names, and write its Secret")
    .option("-n, --namespace <name>", "the Service's namespace (default: default)")
    .option("--days <days>", `how long it is valid (default: ${LEAF_DAYS})`, wholeNumber(1, 3650))
    .option("--force", "make a new key and certificate, whatever is there")
    .option("--via-csr", "have the cluster sign it, through a CertificateSigningRequest")
    .addOption(clusterOption("--signer <name>", "the signerName (default: kubernetes.io/kubelet-serving)"))
    .addOption(clusterOption("--ca <file>", "that signer's CA, if it is not the cluster's own"))
    .option("--context <name>", "with --via-csr: a cluster of your kubeconfig, in place of the running lab")
    .action(issue);

  subcommand("inspect", "show a certificate, and why the apiserver would refuse it")
    .argument("[path]", "a PEM or base64 file, or a folder with tls.crt (default: .hooklab/pki)")
    .option("--host <host>", "check that it covers this host or URL")
    .option("--ca <file>", "check that this bundle trusts it (default: the ca.crt beside it)")
    .action(inspect);

  withExamples(command, ...Object.values(EXAMPLES).flat());
}

async function issue(targets: string[], options: IssueOptions): Promise<void> {
  const service =
    options.service === undefined ? undefined : parseService(options.service, options.namespace);
  const hosts = hostsOf([
    ...(service ? serviceHosts(service.name, service.namespace) : []),
    ...targets,
    ...(options.host ?? []),
  ]);
  if (hosts.length === 0) {
    throw new LabError(
      "Nothing to issue a certificate for.",
      "Give a host or a URL, or --service NAME --namespace NAME.",
    );
  }
  if (options.namespace && !service)
    throw new LabError("--namespace has no use without --service.", "Add --service NAME.");
  if (options.context && !options.viaCsr)
    throw new LabError("--context has no use without --via-csr.", "Add --via-csr.");

  const folder = options.dir ?? join(defaultPkiFolder(), options.viaCsr ? "cluster" : "");
  if (!options.force) refuseForeignLeaf(folder, options.dir === undefined);
  const issued = await (options.viaCsr ? issueViaCsr : issueInFolder)(folder, hosts, options);
  const files = ["tls.crt", "tls.key", "ca.crt", "ca.b64"].map((name) => join(folder, name));
  const secret = service && saveSecret(folder, service, issued);
  report(issued.cert, secret ? [...files, secret] : files, options);
  if (secret && !options.json)
    print(`\nCreate the Secret with: kubectl apply -f ${printable(shellWord(shown(secret)))}`);
}

async function issueViaCsr(
  folder: string,
  hosts: string[],
  options: IssueOptions,
): Promise<IssuedCertificate> {
  refuseAuthorityFolder(folder);
  const { issueThroughCluster } = await import("../lab/ship/cluster-issuer.js");
  const issued = await issueThroughCluster({
    ...options,
    hosts,
    onNotice: (message) => console.error(printable(message)),
  });
  saveClusterIssued(folder, issued);
  return issued;
}

/** Takes `name`, `name.namespace`, `name.namespace.svc` and `namespace/name`. */
function parseService(text: string, option: string | undefined): { name: string; namespace: string } {
  const parts = text.includes("/")
    ? text.split("/").reverse()
    : text.replace(/\.svc(\.cluster\.local)?$/, "").split(".");
  const [name = "", namespace = option ?? "default"] = parts;
  if (parts.length <= 2 && namespace === (option ?? namespace)) return { name, namespace };
  throw new LabError(
    `--service ${text} does not name one Service in one namespace.`,
    "Write --service NAME --namespace NAME.",
  );
}

function inspect(
  path: string | undefined,
  options: { dir?: string; host?: string; ca?: string; json?: boolean },
): void {
  const inspection = inspectFile(path ?? options.dir, options);
  process.exitCode = inspection.problems.length > 0 ? 1 : 0;
  if (options.json) printJson(inspection);
  else printInspection(inspection, options.host);
}

function printInspection({ file, ca, certificates, problems }: Inspection, host?: string): void {
  print(colour.bold(printable(shown(file))));
  for (const certificate of certificates) print(`${formatTable(rowsOf(certificate), "  ")}\n`);
  for (const { message, fix } of problems)
    print(`${colour.red("problem:")} ${printable(message)}\n  ${printable(fix)}`);
  if (problems.length > 0) return;
  const checks = ["valid now", host && `covers ${host}`, ca && `trusted by ${shown(ca)}`];
  print(`${colour.green("fine:")} ${printable(checks.filter(Boolean).join(", "))}`);
}

function report(cert: string, files: string[], { json }: { json?: boolean }): void {
  const certificate = summarizeCertificate(new X509Certificate(cert));
  const fileRows = files.map((file, index) => [index === 0 ? "files" : "", printable(shown(file))]);
  if (json) printJson({ certificate, files });
  else print(formatTable([...rowsOf(certificate), ...fileRows]));
}

function rowsOf(certificate: CertificateSummary): string[][] {
  const rows = {
    subject: certificate.subject,
    issuer: certificate.issuer,
    names: [...certificate.dnsNames, ...certificate.ipAddresses].join(", ") || "none",
    valid: `${certificate.notBefore} to ${certificate.notAfter}`.replaceAll(".000", ""),
    usage: certificate.isAuthority ? "CA" : certificate.usages.join(", ") || "any",
    key: certificate.keyType,
    serial: certificate.serial,
  };
  return Object.entries(rows).map(([label, value]) => [label, printable(value)]);
}

/** Relative where that is shorter to read. */
function shown(file: string): string {
  return relative(".", file).startsWith("..") ? file : relative(".", file);
}
