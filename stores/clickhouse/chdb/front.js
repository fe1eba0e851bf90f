// Gives chdb, which is a library, as much of ClickHouse's HTTP interface as the sink uses.
// It listens on loopback while the command in its arguments runs, and passes that the port.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const http = require('node:http');
const os = require('node:os');
const path = require('node:path');
const zlib = require('node:zlib');
const { Session } = require('chdb');

const directory = fs.mkdtempSync(path.join(os.tmpdir(), 'weft-chdb-'));
const session = new Session(path.join(directory, 'data'));
const literal = (text) => `'${text.replace(/[\\']/g, '\\$&')}'`;

// The library takes binary rows only from a file, and settings only in the statement.
function insert(parameters, rows) {
  const file = path.join(directory, 'rows');
  fs.writeFileSync(file, rows);
  const settings = [...parameters]
    .filter(([name]) => !['query', 'query_id'].includes(name))
    .map(([name, value]) => `${name} = ${literal(value)}`);
  const clauses = `FROM INFILE ${literal(file)} SETTINGS ${settings.join(', ')}`;
  session.query(parameters.get('query').replace(/FORMAT \w+\s*$/, (format) => `${clauses} ${format}`));
  return '';
}

const server = http.createServer(async (request, response) => {
  try {
    const body = Buffer.concat(await request.toArray());
    const parameters = new URL(request.url, 'http://localhost').searchParams;
    response.end(
      parameters.has('query')
        ? insert(parameters, zlib.gunzipSync(body))
        : session.query(body.toString(), 'TabSeparated'));
  } catch (failure) {
    response.writeHead(500).end(failure.message);
  }
});
server.keepAliveTimeout = 0;
server.listen(0, '127.0.0.1', () => {
  console.log(`ClickHouse ${session.query('SELECT version()', 'TabSeparated').trim()}`);
  const [command, ...rest] = process.argv.slice(2);
  spawn(command, [...rest, `-Dweft.chdb.port=${server.address().port}`], { stdio: 'inherit' }).on('exit', (code) => {
    session.close();
    fs.rmSync(directory, { recursive: true });
    process.exit(code ?? 1);
  });
});
