/** JSON messages, one a line, at the least cost. Returns the function that sends; one tick's messages share a write. */
export function lineChannel(input, output, onMessage) {
  let partial = '';
  input.setEncoding('utf8').on('data', (chunk) => {
    const lines = chunk.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop();
    for (const line of lines) onMessage(JSON.parse(line));
  });

  let queued = '';
  const flush = () => {
    output.write(queued);
    queued = '';
  };
  return (message) => {
    if (!queued) process.nextTick(flush);
    queued += `${JSON.stringify(message)}\n`;
  };
}
