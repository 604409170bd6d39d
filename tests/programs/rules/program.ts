// Waits for the rules itself, so that no resource needs an edge, beside a legacy transformation.

import * as pulumi from "@pulumi/pulumi";
import { LocalWorkspace } from "@pulumi/pulumi/automation";
import * as aws from "./aws";
import * as ferrospan from "./ferrospan";
import * as sdk from "./sdk";

async function rules(name: string, args: Partial<ferrospan.TransformsArgs>): Promise<void> {
    const component = new ferrospan.Transforms(name, { scope: "stack", awaited: true, ...args });
    await new Promise((resolve) => component.urn.apply(resolve));
}

const own: pulumi.ResourceTransformation = ({ props, opts }) => ({ props: { ...props, tags: { owner: "me" } }, opts });

async function program(): Promise<void> {
    await rules("policy", { file: "rules.yaml" });
    await rules("inline", {
        rules: [
            {
                match: { type: ["sdk:Thing"], exclude: [{ name: "other" }] },
                default: { note: "inline" },
                options: { ignoreChanges: ["key"] },
            },
        ],
    });
    new aws.SsmParameter("setting", { type: "String", insecureValue: "text" });
    new sdk.Thing("thing", {}, { transformations: [own] });
    new sdk.Named("found-named", { name: "typescript" });
    new aws.SsmParameter("found-parameter", { name: "/rules/typescript", type: "String", insecureValue: "text" });
}

async function main(): Promise<void> {
    const stack = await LocalWorkspace.selectStack({ stackName: "typescript", projectName: "app", program }, { workDir: "." });
    await stack.up();
    console.log(JSON.stringify((await stack.preview()).changeSummary));
}

void main();
