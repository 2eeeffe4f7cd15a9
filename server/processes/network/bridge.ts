import type { Host } from "../../settings/hosts.ts";

/** A loopback address inside the sandbox, and the unix socket that its connections are passed to. */
export type Route = { from: Required<Host>; to: string };

/**
 * Listens on each route, leaves a process behind to serve them, and becomes the command. It is Perl because it is
 * on the path of every step: Perl starts in 2 ms and Node in 40, and git's own packages bring it along.
 * It loads no module, so addresses arrive as `struct sockaddr` in hex.
 */
const program = String.raw`
my (@routes, $listening);
while ((my $route = shift) ne "--") {
  my ($name, $from, $to) = split / /, $route;
  ($from, $to) = map { pack "SH*", split /,/ } $from, $to;
  my $socket;
  if (socket($socket, unpack("S", $from), 1, 0) && bind($socket, $from) && listen($socket, 512)) {
    push @routes, [$socket, $to];
    vec($listening, fileno $socket, 1) = 1;
  } elsif (unpack("S", $from) != 10) { print STDERR "The sandbox cannot forward $name: $!\n" }
}
sub copy {
  my ($from, $to) = @_;
  binmode $_ for @_;
  while (sysread $from, my $data, 65536) {
    while (length $data) { substr($data, 0, syswrite($to, $data) || return, "") }
  }
}
sub serve {
  close $_ for *STDIN, *STDOUT, *STDERR;
  $0 = "sandbox-network";
  $SIG{$_} = "IGNORE" for qw(CHLD PIPE TERM INT HUP);
  while (1) {
    next if select(my $ready = $listening, undef, undef, undef) < 1;
    for (grep { vec $ready, fileno $_->[0], 1 } @routes) {
      accept(my $near, $_->[0]) or next;
      next if fork // 1;
      my $far;
      socket($far, unpack("S", $_->[1]), 1, 0) && connect($far, $_->[1]) or exit;
      setsockopt $_, 6, 1, 1 for $near, $far;
      ($near, $far) = ($far, $near) if fork;
      copy($near, $far);
      shutdown $far, 1;
      exit;
    }
  }
}
if (fork // die "fork: $!\n") { wait } else { fork or serve(); exit }
delete $ENV{PERL_BADLANG};
exec { $ARGV[0] } @ARGV;
print STDERR "$ARGV[0]: $!\n";
exit 127;`;

/** Keeps Perl from warning about a locale that is not installed. */
export const bridgeVariables = { PERL_BADLANG: "0" };

/** What goes before a command, inside the sandbox. */
export function bridgeCommand(perl: string, routes: Route[]): string[] {
  const words = routes.flatMap(({ from: { name, port }, to }) => {
    const unix = `1,${Buffer.from(`${to}\0`).toString("hex")}`;
    return socketAddresses(name, port).map((address) => `${name}:${port} ${address} ${unix}`);
  });
  return [perl, "-e", program, "--", ...words, "--"];
}

function socketAddresses(name: string, port: number): string[] {
  const hexPort = port.toString(16).padStart(4, "0");
  if (name === "localhost") return ["127.0.0.1", "::1"].flatMap((each) => socketAddresses(each, port));
  if (name.includes(":")) return [`10,${hexPort}${"00".repeat(19)}01${"00".repeat(4)}`];
  return [`2,${hexPort}${Buffer.from(name.split(".").map(Number)).toString("hex")}${"00".repeat(8)}`];
}
