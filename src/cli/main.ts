#!/usr/bin/env node
import module from 'node:module';

// Node 22 and later can keep compiled code between runs. That covers only what is imported afterwards.
(module as { enableCompileCache?: () => void }).enableCompileCache?.();

const { runProgram } = await import('./program.js');
await runProgram(process.argv.slice(2));
