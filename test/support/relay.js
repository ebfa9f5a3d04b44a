// A stdio server whose mind is in the test process: it passes its pipes to a loopback port, and dies when that closes.
import { connect } from 'node:net';

const socket = connect({ port: Number(process.argv[2]), host: '127.0.0.1', noDelay: true });
const die = () => process.stderr.write('relay: out of luck\n', () => process.stdout.write('', () => process.exit(7)));
process.stdin.pipe(socket).pipe(process.stdout, { end: false });
socket.on('close', die).on('error', () => {});
