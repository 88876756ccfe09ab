require 'rexml/document'

SOURCE = <<~XML
  <?xml version="1.0" encoding="utf-8"?>
  <!-- hosts -->
  <net z="1" a='it&apos;s &#65;' xmlns:q="urn:q">
    <host name="b" port="22">two &amp; <b>more</b> words</host>
    <host name="a" port="8"><![CDATA[<raw>]]></host>
    <q:host name="c" q:tag="t"/>
    <?keep this?>
    <group><host name="d">#{'long text ' * 12}</host><empty></empty></group>
  </net>
XML

def document = REXML::Document.new(SOURCE)

def pretty(node, compact: false, width: 80)
  formatter = REXML::Formatters::Pretty.new(2)
  formatter.compact = compact
  formatter.width = width
  (+'').tap { |out| formatter.write(node, out) }
end

puts document, pretty(document), pretty(document.root, compact: true, width: 30)
puts (+'').tap { |out| REXML::Document.new("<a><b>1</b></a>\n").write(output: out, indent: 4) }
puts REXML::Document.new(SOURCE, ignore_whitespace_nodes: :all, compress_whitespace: :all, attribute_quote: :quote).root

root = document.root
p root.name, root.attributes['a'], root['z'], root.attributes.to_a, root.attributes.each.to_a, root.namespaces
p root.elements.size, root.elements[2].text, root.elements[1].texts, root.elements[3].namespace, root.elements[2, 'host']
p root.elements['group/empty'].xpath, root.elements[2].xpath, root.elements[1].next_element, root.text('host/b')
p root.children.map(&:node_type), root.elements.map(&:expanded_name), root.elements['none'], root.document.version

[
  '/net/host', '//host', '//q:host', '*', 'group/*', '//host/@name', '//host[@name="a"]', "//host[@port > 10]/b/text()",
  '//host[1]', 'host[last()]', '//*[not(@name)]', '//host[b]', '//host[b="more" or @port=8]', '//b/..', './/empty',
  '//host[contains(@name, "d") and starts-with(text(), "long")]', 'group | host', '//@q:tag', 'host[2]/@*',
  'count(//host)', '//*[local-name()="host"][position() < 2]', '//comment()', 'descendant::b', '//host[@port != "8"]',
  '//host[text()="two & "]', '//host[.="<raw>"]', '//host[contains(., "&amp;")]', 'string(host/@name)'
].each { |path| puts "#{path}: #{REXML::XPath.match(root, path).map { |node| node.is_a?(REXML::Comment) ? node.to_s : node }.inspect}" }
p REXML::XPath.first(root, 'n:host', { 'n' => 'urn:q' }), REXML::XPath.first(root, 'host[@name=$n]', nil, { 'n' => 'a' })
spaced = REXML::Document.new('<a xmlns="urn:a"><b/></a>')
p spaced.elements['a/b'], REXML::XPath.match(spaced, '//x:b', { 'x' => 'urn:a' }), REXML::XPath.match(spaced, '//b', {})

built = REXML::Document.new
built << REXML::XMLDecl.new('1.0', 'UTF-8')
top = built.add_element('top', 'b' => '<"&\'>', 'a' => 1)
top.add_element('one').text = "a < b\r\n &amp; c"
top.add_element('two').add_text('x').add_text('y')
top.insert_before(top.elements['two'], REXML::Comment.new('note'))
REXML::CData.new('&', true, REXML::Element.new('three', top))
top << top.elements['one'].deep_clone
top.delete_element('one')
top.add_attribute('c', 'd')
top.delete_attribute('a')
puts built, pretty(built, compact: true)
p top.elements['one'].text

['<a><b></a>', '<a><b/>', '<a/><b/>', '<a>&</a>', '<a b="<"/>', '<a b="1" b="2"/>', '<x:a/>', '<a>&#0;</a>', ''].each do |text|
  p REXML::Document.new(text).root
rescue REXML::ParseException => e
  p e.class
end

class REXML::Attributes
  alias unsorted each_attribute
  def each_attribute(&block) = to_enum(:unsorted).sort_by(&:name).each(&block)
end
puts pretty(REXML::Document.new('<a z="1" b="2"/>'))
