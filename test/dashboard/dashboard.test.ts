import { describe } from "vitest";
import { lacks } from "../support/needs.js";
import { auditSuite } from "./suites/audit.js";
import { callsSuite } from "./suites/calls.js";
import { courseSuite } from "./suites/course.js";
import { cycleSuite } from "./suites/cycle.js";
import { faultsSuite } from "./suites/faults.js";
import { floodSuite } from "./suites/flood.js";
import { restartSuite } from "./suites/restart.js";
import { safetySuite } from "./suites/safety.js";
import { shellSuite } from "./suites/shell.js";
import { trySuite } from "./suites/try.js";
import { openWorld } from "./world.js";

describe.skipIf(lacks("chromium", "Install your system's chromium package."))("the dashboard", () => {
  const world = openWorld();
  describe("shell", () => shellSuite(world));
  describe("Calls", () => callsSuite(world));
  describe("Try", () => trySuite(world));
  describe("Faults", () => faultsSuite(world));
  describe("Cycle", () => cycleSuite(world));
  describe("Audit", () => auditSuite(world));
  describe("safety", () => safetySuite(world));
  describe("in a flood", () => floodSuite(world));
  describe("across restarts", () => restartSuite(world));
  describe("Course", () => courseSuite(world));
});
