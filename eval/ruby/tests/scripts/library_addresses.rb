%w[ipaddr resolv uri].each { |library| require library }

require_relative "../prelude"

show do
  i = IPAddr.new("192.168.1.77/24")
  [
    i,
    i.to_s,
    i.to_string,
    i.prefix,
    i.netmask,
    i.to_i,
    i.ipv4?,
    i.ipv6?,
    i.private?,
    i.loopback?,
    i.link_local?,
    i.succ.to_s,
    i.family,
    i.hton.bytes,
    i.reverse,
  ]
end
show do
  %w[:: ::1 1:: 1:0:0:2:0:0:0:3 1:0:2:3:4:5:6:7 ::ffff:1.2.3.4 ::1.2.3.4 ::ffff:0:1 [FE80::1] fe80::1%eth0 2001:db8::ff/64 1:2:3:4:5:6:7:: ::2:3 0:0:1:0:0:1:0:0].map { IPAddr.new(_1).to_s }
end
show do
  i = IPAddr.new("fe80::1%eth0/10")
  [
    i,
    i.link_local?,
    i.zone_id,
    i.prefix,
    i.to_string,
    IPAddr.new("::1").ip6_arpa,
    IPAddr.new("fd00::").private?,
    IPAddr.new,
  ]
end
show do
  ["", "a", "1.2.3", "1.2.3.256", "01.2.3.4", "1.2.3.4/33", "1.2.3.4/08", "1.2.3.4/255.0.255.0", "1.2.3.4/::", "1.2.3.4/", ":::", "1::2::3", " 1.2.3.4", "[1.2.3.4]", "::1/129", nil, 1].map { |s| IPAddr.new(s) rescue [$!.class, $!.message] }
end
show do
  i = IPAddr.new("10.0.0.0/30")
  [
    i.to_range,
    i.to_range.map(&:to_s),
    i.to_range.count,
    i.to_range.last.to_s,
    i.to_range.first(2).last.to_s,
    i.include?("10.0.0.3"),
    i.include?("10.0.0.0/8"),
    i === IPAddr.new("::1"),
    i.mask("255.0.0.0"),
    i.mask(0),
  ]
end
show do
  i = IPAddr.new("10.0.0.1")
  [
    i & "255.0.0.0",
    i | 256,
    i >> 8,
    i << 8,
    ~i,
    i == "10.0.0.1",
    i == "x",
    i <=> IPAddr.new("::1"),
    i < IPAddr.new("10.0.0.2"),
    [i, i.dup].uniq.size,
    i.ipv4_mapped,
    i.ipv4_mapped.native,
    i.ipv4_mapped.ipv4_mapped?,
  ]
end
show do
  i = IPAddr.new("10.1.1.1")
  j = i.dup
  j.prefix = 8
  [
    i.to_s,
    j.to_s,
    IPAddr.new(1, Socket::AF_INET6).to_s,
    IPAddr.ntop("abcd"),
    IPAddr.new_ntoh("abcd").to_s,
    IPAddr.const_defined?("InvalidAddressError"),
    IPAddr::InvalidPrefixError.ancestors.first(4),
    IPAddr::IN4MASK,
  ]
end
show { IPAddr.new("255.255.255.255").succ }
show do
  %w[1.2.3.4 1.2.3.400 01.2.3.4 ::1 1:2:3:4:5:6:7:8 ::ffff:1.2.3.4 fe80::1%eth0 1:2:3:4:5:6:1.2.3.4 h].map { |s| [Resolv::IPv4::Regex, Resolv::IPv6::Regex, Resolv::AddressRegex].map { _1.match?(s) } }
end
show do
  [
    Resolv::IPv4.create("1.2.3.4"),
    Resolv::IPv4.create("1.2.3.4").to_s,
    Resolv::IPv6.create("1:0::2").to_s,
    Resolv::IPv4.create("1.2.3.4").address.bytes,
    Resolv::IPv4::Regex.match("1.2.3.4").captures,
  ]
end
show { Resolv::IPv4.create("x") }
show do
  u = URI.parse("HTTPS://me:pw@H.example:8443/a/b?x=1 2#top")
  [
    u,
    u.class,
    u.scheme,
    u.user,
    u.password,
    u.userinfo,
    u.host,
    u.port,
    u.path,
    u.query,
    u.fragment,
    u.request_uri,
    u.absolute?,
    u.normalize.to_s,
    u.default_port,
    u.is_a?(URI::HTTP),
    u.is_a?(URI),
  ]
end
show do
  ["", "a/b", "//h/p", "/p?q", "file:///etc/x", "file:/x", "puppet:///modules/a", "mailto:a@b.c", "urn:a:b?c", "ftp://h/a/b", "ldap://h/dc=a", "http://[::1]:80/", "http://h:/", "s3://b_1/k", "postgres:///d", "http://", "C:/x"].map { |s| u = URI(s); [u.class, u.host, u.hostname, u.port, u.path, u.opaque, u.to_s] }
end
show do
  ["a b", "http://h/é", "http://h:x/", "http://a@b@c/", "1:2", "http://h/%zz", "http://h/[", "a#b#c", "C:\\x", nil].map { |s| URI.parse(s) rescue [$!.class, $!.message] }
end
show do
  %w[g ./g g/ /g //g ?y g?y #s . .. ../ ../g ../../../g g/../h g:h /./g].map { URI.join("http://a/b/c/d;p?q", _1).to_s }
end
show do
  u = URI("http://h/a")
  u.port = 81
  u.path = "/b"
  u.query = "q=1"
  u.user = "u"
  u.password = "p"
  u.host = "g"
  u.fragment = "f"
  u.scheme = "x"
  [u.to_s, u == u.dup, (URI("http://h") + "a").to_s, URI("http://h") == URI("http://H:80/")]
end
show do
  [%w[path= a], ["host=", "a b"], %w[port= x], %w[scheme= 1], %w[password= p], %w[user= a@b]].map { |m, v| URI("http://h/").send(m, v) rescue [$!.class, $!.message] }
end
show do
  [
    URI::HTTPS.build(host: "h", path: "/p", query: "a=1"),
    URI::Generic.build(scheme: "x", host: "::1", port: 1, userinfo: "u:p"),
    URI::Generic.new("a", "u", "h", "1", nil, "/p", nil, "q", nil),
    URI::HTTP.build([nil, "h", 80, "/", nil, nil]),
    URI.split("http://u@h:1/p?q#f"),
  ]
end
show do
  [
    URI.encode_www_form_component("a b&c/é~*"),
    URI.decode_www_form_component("a+b%C3%A9"),
    URI.encode_www_form("a" => [1, 2], "b c" => nil),
    URI.encode_www_form([[:a, ""]]),
    URI.decode_www_form("a=1&b=&c"),
    URI::DEFAULT_PARSER.escape("a b/c?d=é#[x]%"),
    URI::DEFAULT_PARSER.escape("a.b", /\./),
    URI::Parser.new.escape("a.b", "."),
    URI::DEFAULT_PARSER.unescape("a%20b+"),
  ]
end
show { URI.decode_www_form_component("%z") }
show do
  ["http://h/p?q#f", "x y", "see ftp://a:1/b", "a:b", "https://u@[::1]/"].map { |s| [s[URI::DEFAULT_PARSER.make_regexp], s =~ URI.regexp(%w[http https]), URI::DEFAULT_PARSER.make_regexp.match(s)&.captures] }
end
show do
  [
    URI.extract("a http://b/c and mailto:x@y"),
    URI("wss://h").port,
    URI("HTTP://h").class,
    URI("ldap://h").to_s,
    URI("ftp://h").path,
    URI("http://u:@h").to_s,
    URI("http://@h").to_s,
    URI("http://h?").to_s,
    URI("x://h:0080").port,
  ]
end
show do
  [
    (URI.escape("a") rescue $!.class),
    URI.respond_to?(:escape),
    defined?(URI::HTTP),
    (URI("mailto:") rescue $!.class),
    (URI("ftp:a") rescue $!.class),
    (URI("ldap:a") rescue $!.class),
  ]
end
show do
  i = IPAddr.new("10.0.0.0/24")
  [
    i.instance_variable_get(:@mask_addr),
    i.send(:_to_string, 1),
    i.inspect[/\/(.*)>/, 1],
    i.to_range.step(64).map(&:to_s),
    i.to_range.to_a[1..2].map(&:to_s),
    i.to_range.last(2).map(&:to_s),
    i.to_range.include?(IPAddr.new("10.0.0.5")),
    i.to_range.max.to_s,
    [i].flatten.size,
    "#{i}",
  ]
end
