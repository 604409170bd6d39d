// Brings up a resource from each of two versions of one package, previews again, and prints both summaries.

import { LocalWorkspace } from "@pulumi/pulumi/automation";
import * as v1 from "./v1";
import * as v2 from "./v2";

async function program(): Promise<Record<string, unknown>> {
    const thing = new v1.Thing("thing", { tags: { cost_centre: "7" } });
    const blocks = new v2.Blocks("blocks", {
        note: thing.arn,
        rules: [{ port: 22 }],
        settings: { tier: "gold" },
    });
    return {
        rule: blocks.rules.apply((rules) => rules?.[0].ruleId),
        versions: [(await v1.getInfo()).version, (await v2.getInfo()).version],
        joined: await v2.join("-", ["a", "b"]),
    };
}

async function main(): Promise<void> {
    const stack = await LocalWorkspace.selectStack({ stackName: "test", projectName: "app", program }, { workDir: "." });
    const up = (await stack.up()).summary.resourceChanges;
    console.log(JSON.stringify({ up, preview: (await stack.preview()).changeSummary }));
}

main().catch((error: unknown) => {
    console.error(error);
    process.exit(1);
});
