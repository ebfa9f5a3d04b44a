// Takes one sample, in a process that has loaded one client and nothing else, and prints the figure.
const { client, workload, ...job } = JSON.parse(process.argv[2]);
const { measure } = await import(`./workloads/${workload}.mjs`);
const value = await measure(await import(`./clients/${client}.mjs`), job);
process.stdout.write(String(value), () => process.exit());
