%w[base64 cgi csv digest erb openssl securerandom shellwords stringio strscan zlib].each { |library| require library }

require_relative "../prelude"

show do
  [Digest::MD5, Digest::SHA1, Digest::SHA256, Digest::SHA384, Digest::SHA512].map { _1.hexdigest("é")[0, 12] }
end
show do
  d = Digest::SHA256.new
  d << "a"
  e = d.dup
  d.update("b")
  [
    d.hexdigest[0, 8],
    e.to_s[0, 8],
    d.base64digest,
    d.digest.bytes[0],
    d.digest.encoding,
    d.digest_length,
    d.block_length,
    d == d.hexdigest,
    d.hexdigest!.size,
    d == d.class.new,
    Digest::SHA2.new(512).hexdigest("a")[0, 8],
    Digest::MD5.new,
    Digest.hexencode("a"),
    Digest::MD5.base64digest(""),
  ]
end
show { Digest::MD5.hexdigest(1) }
show do
  [
    OpenSSL::Digest.new("sha-1").name,
    OpenSSL::Digest::SHA224.hexdigest("a"),
    OpenSSL::Digest.digest("MD5", "a").size,
    OpenSSL::Digest.hexdigest("SHA1", "a"),
    OpenSSL::Digest::MD5.new("a").hexdigest,
    OpenSSL::HMAC.hexdigest("SHA256", "k", "d"),
    OpenSSL::HMAC.digest(OpenSSL::Digest.new("md5"), "k" * 99, "d").bytes[0],
    OpenSSL::HMAC.new("k", "sha1").update("d").hexdigest,
  ]
end
show do
  [OpenSSL::PKCS5.pbkdf2_hmac("p", "s", 3, 70, OpenSSL::Digest::SHA512.new), OpenSSL::PKCS5.pbkdf2_hmac_sha1("p", "s", 2, 5), OpenSSL::KDF.pbkdf2_hmac("p", salt: "s", iterations: 2, length: 33, hash: "sha256"), OpenSSL::KDF.hkdf("k", salt: "s", info: "i", length: 40, hash: "sha256")].map { _1.unpack1("H*") }
end
show do
  [
    Base64.encode64("a" * 50),
    Base64.encode64(""),
    Base64.strict_encode64("é"),
    Base64.urlsafe_encode64("???>>>a"),
    Base64.urlsafe_encode64("a", padding: false),
    Base64.decode64("w6k=\n"),
    Base64.decode64("Y Q"),
    Base64.urlsafe_decode64("Pz8_YQ"),
    Base64.strict_decode64("YQ=="),
  ]
end
show { Base64.strict_decode64("YQ") }
show do
  [
    Zlib.crc32("abc"),
    Zlib.crc32("c", Zlib.crc32("ab")),
    Zlib.adler32("abc"),
    Zlib.crc32,
    Zlib.adler32,
  ]
end
show do
  [
    CGI.escape("a b&c/é~*"),
    CGI.unescape("a+b%21%z"),
    CGI.escapeHTML("<a b=\"c\">&'"),
    CGI.unescapeHTML("&lt;&#39;&amp;lt;&#xe9;&nbsp;&#;&"),
    CGI.escape_html("<"),
    CGI.parse("a=1&a=2;b&c=x+y"),
  ]
end
show do
  [
    ERB::Util.url_encode("a b&c/é~*_.-@:"),
    ERB::Util.html_escape("<\"&'>"),
    ERB::Util.h(nil),
    ERB::Util.u(1),
    Object.new.extend(ERB::Util).instance_eval { h("<") },
  ]
end
show do
  [
    ["a b", "", "it's", "a=b,c:d/e@f+g-h.i", "é", "a\nb", "$x;*~%"].map(&:shellescape),
    Shellwords.escape(1),
    ["a b", 1].shelljoin,
    Shellwords.join([]),
    Shellwords.split(%q(a "b \" \c" 'd\'e f\ g "")),
    " a  b ".shellsplit,
    Shellwords.shellwords("a\\"),
  ]
end
show { 'a "b'.shellsplit }
show do
  [
    SecureRandom.hex(4).size,
    SecureRandom.hex.size,
    SecureRandom.base64(3).size,
    SecureRandom.uuid.match?(/\A\h{8}-\h{4}-4\h{3}-[89ab]\h{3}-\h{12}\z/),
    SecureRandom.random_bytes(3).size,
    SecureRandom.alphanumeric(9).match?(/\A[a-z0-9]{9}\z/i),
    SecureRandom.random_number(1),
    SecureRandom.urlsafe_base64.size,
  ]
end
show do
  io = StringIO.new
  io << "a"
  io.puts "b", [1, [2]]
  io.puts
  io.print 3, 4
  n = io.write("é", 1)
  io.printf("%02d", 1)
  [
    io.string,
    n,
    io.pos,
    io.size,
    io.rewind,
    io.gets,
    io.read(2),
    io.getc,
    io.read,
    io.eof?,
    io.read,
    io.read(1),
    io.gets,
  ]
end
show do
  io = StringIO.new("a\r\nb,c")
  [
    io.readlines(chomp: true),
    io.tap(&:rewind).each_line.to_a,
    io.tap(&:rewind).gets(","),
    io.lineno,
    io.tap { _1.seek(1); _1.write("X") }.string,
    io.close,
    io.closed?,
  ]
end
show do
  s = StringScanner.new("ab 12 é!")
  [
    s.scan(/\w+/),
    s.skip(/\s/),
    s.peek(1),
    s.scan(/x/),
    s.check(/\d/),
    s.match?(/\d+/),
    s.scan_until(/(?<d>2)/),
    s[1],
    s[:d],
    s.pre_match,
    s.matched,
    s.post_match,
    s.pos,
    s.scan(" "),
    s.getch,
    s.charpos,
    s.rest,
    s.eos?,
    s.terminate.eos?,
    s.reset.pos,
    s.skip_until(/^b|1/),
    s.unscan.pos,
  ]
end
show { s = StringScanner.new("ab"); s.pos = 1; [s.scan(/\Ab/), s.bol?, s.matched?, s.scan(/a/), s[0]] }
show do
  [
    ["a", "b,c", nil, 'q"', "", 1].to_csv,
    CSV.parse("a,\"b,\"\"c\"\r\n1,\r\n\r\n"),
    CSV.parse_line("a;b", col_sep: ";"),
    CSV.generate_line([1], force_quotes: true),
    CSV.generate { _1 << [1, 2] << [3] },
    "a,b".parse_csv,
  ]
end
show { CSV.parse("a,\"b") }
show do
  v = Gem::Version
  [
    v.new("1.10") > v.new("1.9"),
    v.new("1.0.a") <=> v.new("1.0"),
    v.new("1.0") == v.new("1"),
    v.new("1.2.3b4-x").segments,
    v.new(" 1-a ").to_s,
    v.new("1.2.3").bump,
    v.new("1.2.a").release,
    v.new("1.a").prerelease?,
    v.correct?("a"),
    v.new(""),
    v.new(1.5),
    v.new("1") <=> 1,
    %w[1.10 1.9].max_by { v.new(_1) },
  ]
end
show { Gem::Version.new("1..2") }
show do
  r = Gem::Requirement
  [
    ["~> 1.2", "~> 1.2.0", "1.9", "!= 1.9", "<2"].map { r.new(_1).satisfied_by?(Gem::Version.new("1.9")) },
    r.new(">= 1", "< 2").to_s,
    r.new([">1"]) === Gem::Version.new("1"),
    r.default.to_s,
    Gem::Dependency.new("", "~> 1.4").match?("", "1.5"),
  ]
end
show { Gem::Requirement.new("about 1") }
show do
  [
    [OpenSSL::Digest::SHA256.new].flatten.size,
    OpenSSL::Digest::SHA256.digest("a").size,
    OpenSSL::Digest.new("SHA256", "a").base64digest,
    Digest::SHA2.hexdigest("a").size,
    Digest.const_get("SHA1").new.class,
    Digest::MD5.hexdigest("a").encoding,
  ]
end
