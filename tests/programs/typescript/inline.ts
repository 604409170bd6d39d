// Brings up the program `index.ts` with no language host, and prints the summary.

import { LocalWorkspace } from "@pulumi/pulumi/automation";

async function main(): Promise<void> {
    const program = async () => ({ ...(await import("./index.js")), default: undefined });
    const stack = await LocalWorkspace.selectStack({ stackName: "test", projectName: "app", program }, { workDir: "." });
    console.log(JSON.stringify((await stack.up()).summary.resourceChanges));
}

main().catch((error: unknown) => {
    console.error(error);
    process.exit(1);
});
