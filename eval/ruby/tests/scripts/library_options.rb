%w[csv date digest json ostruct pathname stringio strscan time uri yaml].each { |name| require name }

def try
  p yield
rescue StandardError => e
  p e.class
end

try { (+'a').tap { |text| CSV.generate(text, col_sep: ';') { |csv| csv << [1, 2] } } }
try { JSON.load('', nil, allow_blank: false) }
try { JSON.load(nil, nil, allow_blank: false) }
try { YAML.to_json({ 'a' => [1, nil, true, "x\n\"", :s, {}], 1 => { 'b' => '' } }) }
try { YAML.unsafe_load('a', aliases: true) }
try { YAML.safe_load('a', permitted: []) }

['26 ago 2001 00:00:00 +0000', 'Fri, 21 Nov 1997 09 :  55 : 06 -0600', '1 Jan 2001 00:00 XYZ'].each { |text| try { Time.rfc2822(text).utc } }
try { Time.httpdate('Sun, 06 Ago 1994 08:49:37 GMT') }
try { ['Sun, 06 Nov 1994 08:49:37 GMT', 'Sunday, 06-Nov-94 08:49:37 GMT', 'Sun Nov  6 08:49:37 1994'].map { |text| Time.httpdate(text) } }
[['2007 4', '%Y %w'], ['2007 0', '%Y %w'], %w[2008 %G], ['2008 3', '%G %u'], ['2007 53 6', '%Y %U %w']].each { |text, format| try { Date.strptime(text, format).to_s } }
try { Date.iso8601(nil) }
try { [Date.new(2000, 1, 1) === 2_451_545, Date.valid_jd?(2**70)] }

scanner = StringScanner.new(text = +"ab\ncd", fixed_anchor: true)
p scanner.getch, scanner.scan(/\Ab/), scanner.values_at(0), scanner.scan(/(?<=a)(b)/), scanner[1], scanner.pre_match
p scanner.skip_until(/^c/), scanner.matched, scanner.unscan.pos, scanner.scan("\nc"), (scanner << 'e').rest, scanner.string.equal?(text)

stream = StringIO.new('éb')
p stream.readchar, stream.readbyte, stream.fsync
try { stream.readchar }
try { stream.seek(0, 7) }
try { StringIO.new('é', 'rb').getc }
try { StringIO.new('a'.freeze, 'w') }
try { StringIO.new('a', 'q') }
try { StringIO.new('a', mode: 'r').truncate(0) }
try { StringIO.new('abc', IO::WRONLY).tap { |io| io.putc(333) && io.putc('xy') }.string }
try { StringIO.new('abc', IO::RDWR | IO::APPEND).tap { |io| io << 'd' }.string }

p Digest::MD5.new.update('a').new.hexdigest
try { OpenStruct.new(a: 1).a(2) }
try { OpenStruct.new(a: 1).freeze.clone.a = 2 }
p Pathname('a').then { |path| Pathname(path).equal?(path) }

p URI.encode_www_form({ 'a' => 'é' }, 'ISO-8859-1'), URI.encode_www_form_component('é', Encoding::UTF_8)
p URI.decode_www_form('a=1;b=%FF&', separator: ';'), URI.decode_www_form_component('%E9', 'ISO-8859-1').encode('UTF-8')
