# A document, and how it is read.
module ::REXML
  class Document < Element
    def initialize(source = nil, context = {})
      super('UNDEFINED', nil, source.is_a?(Document) ? source.context : context)
      return if source.nil? || source.is_a?(Document)

      Reader.new(source.respond_to?(:read) ? source.read : source.to_str, self).read
    end

    def node_type = :document
    def expanded_name = ''
    def name = ''
    def document = self
    def doctype = nil
    def root = elements[1]
    def version = xml_decl.version
    def encoding = xml_decl.encoding
    def stand_alone? = xml_decl.stand_alone?
    def xml_decl = @children.first.is_a?(XMLDecl) ? @children.first : @children.unshift(XMLDecl.default).first

    def add(child)
      raise 'attempted adding second root element to document' if child.is_a?(Element) && root
      return super unless child.is_a?(XMLDecl)

      @children.shift if @children.first.is_a?(XMLDecl)
      unshift(child)
      self
    end
    alias << add

    def write(*arguments)
      arguments = arguments.first.values_at(:output, :indent, :transitive, :ie_hack, :encoding) if arguments.first.is_a?(Hash)
      output, indent, transitive, ie_hack, encoding = arguments
      Native.unsupported("XML in the encoding #{encoding}") if encoding && encoding != 'UTF-8'
      super(output || $stdout, indent || -1, transitive, ie_hack)
    end
  end

  # Reads well-formed XML, and reports the faults that every version of REXML reports. What only
  # some versions let pass is unsupported.
  class Reader
    NAME = Escaping::NAME
    DECLARATION = /<\?xml\s+version\s*=\s*["'](.*?)["'](?:\s+encoding\s*=\s*["'](.*?)["'])?(?:\s+standalone\s*=\s*["'](.*?)["'])?\s*\?>/

    def initialize(text, document)
      text = text.dup.force_encoding('UTF-8')
      Native.unsupported('XML that is not in UTF-8') unless text.valid_encoding?
      @input = StringScanner.new(text.delete_prefix("\uFEFF"))
      @open = document
    end

    def read
      @open << XMLDecl.new(@input[1], @input[2], @input[3]) if @input.scan(DECLARATION)
      read_node until @input.eos?
      raise "No close tag for #{@open.xpath}" if @open.parent
    rescue RuntimeError => e
      raise e.is_a?(ParseException) ? e : ParseException.new(e.message)
    end

    private

    def read_node
      if @input.scan(/[^<]+/) then add_text(@input[0])
      elsif @input.scan(/<(#{NAME})/o) then open_element(@input[1])
      elsif @input.scan(%r{</(#{NAME})\s*>}o) then close_element(@input[1])
      elsif @input.scan(/<!--((?:-?[^-])*)-->/) then @open << Comment.new(@input[1])
      elsif @open.parent && @input.scan(/<!\[CDATA\[(.*?)\]\]>/m) then @open << CData.new(@input[1])
      elsif @input.scan(/<\?(?!xml\b)(#{NAME})(\s.*?)?\?>/mo) then @open << Instruction.new(@input[1], @input[2])
      else refuse
      end
    end

    def refuse
      Native.unsupported(@input.check(/<!DOCTYPE/) ? 'XML with a DOCTYPE' : 'XML that is not well-formed')
    end

    def add_text(text)
      is_blank = text.strip.empty?
      refuse unless is_blank || @open.parent
      @open << Text.new(text, @open.whitespace, nil, true) unless is_blank && @open.ignore_whitespace_nodes
    end

    def open_element(name)
      @open = @open.add_element(name)
      while @input.scan(/\s+(#{NAME})\s*=\s*(?:"([^"]*)"|'([^']*)')/o)
        attribute = Attribute.new(@input[1], @input[2] || @input[3])
        Native.unsupported('a character reference in an XML attribute') if RUBY_VERSION >= '4' && @input[0].include?('&#')
        raise "Duplicate attribute #{@input[1].inspect}" if @open.attributes.fetch(attribute.name, nil)&.prefix == attribute.prefix

        @open.attributes << attribute
      end
      refuse unless @input.scan(%r{\s*(/?)>})
      check_prefixes
      @open = @open.parent unless @input[1].empty?
    end

    def check_prefixes
      used = [@open, *@open.attributes.values].map(&:prefix) - ['', 'xml', 'xmlns']
      unknown = used.find { |prefix| !@open.prefixes.include?(prefix) }
      raise UndefinedNamespaceException, "Undefined prefix #{unknown} found" if unknown
    end

    def close_element(name)
      raise "Missing end tag for '#{@open.expanded_name}' (got '#{name}')" unless name == @open.expanded_name

      @open = @open.parent
    end
  end
  private_constant :Reader
end
