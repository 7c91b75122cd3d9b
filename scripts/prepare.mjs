// npm runs this when it installs a git URL. It installs nothing on the system, and names what is missing.
import { spawnSync } from "node:child_process";
import process from "node:process";

if (process.platform !== "linux") {
  console.error(
    "Compiling tarsus-motion needs Clang 19 and Debian's libraries for WebAssembly. On Debian or Ubuntu,\n" +
      "as in WSL or a container, 'npm pack' in a checkout makes a tarball that installs here with no compiler.",
  );
  process.exit(1);
}
const env = { ...process.env, TARSUS_APT: "OFF" };
process.exit(spawnSync("bash", ["scripts/web", "build"], { env, stdio: "inherit" }).status ?? 1);
