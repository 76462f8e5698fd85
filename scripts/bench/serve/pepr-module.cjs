// The memory-limit rule in Pepr, at its default log level. It finds `pepr` through NODE_PATH.
const { Server } = require("node:https");
const { a, Capability, PeprModule } = require("pepr");

// Pepr has no option for the address, and would listen on all of them.
const { listen } = Server.prototype;
Server.prototype.listen = function (port) {
  return listen.call(this, port, "127.0.0.1");
};

const capability = new Capability({ name: "memlimit", description: "Containers need a memory limit." });
capability
  .When(a.Pod)
  .IsCreatedOrUpdated()
  .Validate((request) => {
    const { initContainers = [], containers = [] } = request.Raw.spec;
    const offences = [...initContainers, ...containers]
      .filter((container) => !container.resources?.limits?.memory)
      .map((container) => `container "${container.name}" has no memory limit`);
    return offences.length > 0 ? request.Deny(offences.join("; "), 403) : request.Approve();
  });

const settings = { uuid: "bench", onError: "reject", alwaysIgnore: { namespaces: [] } };
new PeprModule({ description: "bench", pepr: settings }, [capability], { deferStart: true }).start(
  Number(process.env.PORT),
);
