type Port = Integer[1, 65535]
type Listener = Struct[{ port => Port, Optional[tls] => Boolean }]
function describe(Variant[Port, Listener] $it) >> String {
  $it ? { Port => "port ${it}", default => "listener on ${it['port']}" }
}
notify { [describe(80), describe({ port => 443, tls => true })]: }
notify { 'converted': message => [Integer('0x1f'), String(255, '%#x'), 0 =~ Port] }
