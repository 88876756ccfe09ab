# REXML, as of version 3.2: the nodes of a document other than elements.
module ::REXML
  extend Partial

  class ParseException < RuntimeError; end
  class UndefinedNamespaceException < ParseException; end

  # Text as it is written in XML, and as it is meant.
  module Escaping
    ENTITIES = { '&' => '&amp;', '<' => '&lt;', '>' => '&gt;', '"' => '&quot;', "'" => '&apos;' }.freeze
    CHARACTERS = ENTITIES.invert.freeze
    NAME = /[[:alpha:]_:][[:alnum:]_:.-]*/
    REFERENCE = /&(?:#{NAME}|#[0-9]+|#x\h+);/
    FORBIDDEN = /[\x00-\x08\x0B\x0C\x0E-\x1F\uFFFE\uFFFF]/

    class << self
      def escape(text) = text.to_s.gsub(/[&<>"']/, ENTITIES)
      def unix_lines(text) = text.gsub(/\r\n?/, "\n")
      def unescape(text) = unix_lines(text).gsub(REFERENCE) { |reference| character(reference) }

      def check(text)
        fault = text[FORBIDDEN] || text.gsub(REFERENCE) { |reference| reference if character(reference).match?(FORBIDDEN) }[/<|&[^;]*;|&/]
        fault ? raise("Illegal character #{fault.inspect} in raw string #{text.inspect}") : text
      end

      private

      def character(reference)
        return CHARACTERS.fetch(reference, reference) unless reference[1] == '#'

        [reference[2] == 'x' ? reference[3..].hex : reference[2..].to_i].pack('U')
      end
    end
  end
  private_constant :Escaping

  module Node
    def parent? = false
    def next_sibling_node = parent && parent[parent.index(self) + 1]
    def previous_sibling_node = parent&.index(self)&.then { |index| parent[index - 1] if index > 0 }
    def index_in_parent = parent.index(self) + 1

    def to_s(indent = nil)
      (+'').tap { |text| (indent ? Formatters::Pretty.new(indent) : Formatters::Default.new).write(self, text) }
    end
  end

  module Namespace
    attr_reader :name, :expanded_name, :prefix
    alias local_name name
    alias fully_expanded_name expanded_name

    def name=(name)
      parts = /\A(?:([[:alpha:]_][[:alnum:]_.-]*):)?([[:alpha:]_][[:alnum:]_.-]*)\z/.match(name)
      Native.unsupported("the XML name `#{name}`") unless parts
      @expanded_name = name
      @prefix = parts[1] || ''
      @name = parts[2]
    end

    def has_name?(other, uri = nil)
      uri ? namespace == uri && name == other : other == (other.include?(':') ? expanded_name : name)
    end
  end

  class Child
    include Partial
    include Node
    attr_reader :parent
    alias next_sibling next_sibling_node
    alias previous_sibling previous_sibling_node

    def initialize(parent = nil) = parent&.add(self)
    def document = parent&.document
    def remove = tap { parent&.delete(self) }
    def replace_with(other) = tap { parent.replace_child(self, other) }

    def parent=(other)
      @parent&.delete(self) unless @parent.equal?(other)
      @parent = other
    end
  end

  class Text < Child
    include Comparable
    attr_accessor :raw

    def self.normalize(text, _doctype = nil) = Escaping.escape(text)
    def self.unnormalize(text, _doctype = nil) = Escaping.unescape(text)

    # A raw text is already escaped.
    def initialize(text, respect_whitespace = false, parent = nil, raw = nil, *rest)
      Native.unsupported('a filter of XML entities') if rest.any?
      super(parent)
      @raw = raw.nil? ? (text.is_a?(Text) ? text.raw : parent&.raw || false) : raw
      text = text.instance_variable_get(:@string) if text.is_a?(Text)
      @string = Escaping.unix_lines(respect_whitespace ? text : text.squeeze(" \n\t"))
      Escaping.check(@string) if @raw
    end

    def node_type = :text
    def empty? = @string.empty?
    def clone = Text.new(self, true)
    def <=>(other) = to_s <=> other.to_s
    def to_s = @raw ? @string : @escaped ||= Escaping.escape(@string)
    def inspect = @string.inspect
    def value = Escaping.unescape(@string)

    def value=(text)
      @string = Escaping.unix_lines(text)
      @raw = @escaped = false
    end

    def <<(more)
      @string << Escaping.unix_lines(more)
      @escaped = false
      self
    end
  end

  class CData < Text
    def initialize(text, respect_whitespace = true, parent = nil) = super(text, respect_whitespace, parent, false)
    def clone = CData.new(self)
    def to_s = @string
    def value = @string
  end

  class Comment < Child
    attr_accessor :string
    alias to_s string

    def initialize(text, parent = nil)
      super(parent)
      @string = text.to_s
    end

    def node_type = :comment
    def clone = Comment.new(self)
    def ==(other) = other.is_a?(Comment) && other.string == string
  end

  class Instruction < Child
    attr_accessor :target, :content

    def initialize(target, content = nil)
      @target = target
      @content = content&.strip
    end

    def node_type = :processing_instruction
    def clone = Instruction.new(target, content)
    def ==(other) = other.is_a?(Instruction) && other.target == target && other.content == content
    def inspect = "<?p-i #{target} ...?>"
  end

  class XMLDecl < Child
    attr_accessor :version, :standalone
    attr_reader :writethis, :writeencoding
    alias stand_alone? standalone

    def self.default = new.tap(&:nowrite)

    def initialize(version = nil, encoding = nil, standalone = nil)
      @version = version || '1.0'
      @standalone = standalone
      self.encoding = encoding
    end

    def node_type = :xmldecl
    def encoding = 'UTF-8'
    def nowrite = @writethis = false
    def dowrite = @writethis = true
    def clone = dup.tap { |copy| copy.instance_variable_set(:@parent, nil) }
    def ==(other) = other.is_a?(XMLDecl) && other.version == version && other.standalone == standalone
    def inspect = '<?xml ... ?>'

    def encoding=(name)
      Native.unsupported("XML in the encoding #{name}") unless name.nil? || name.to_s.casecmp?('UTF-8')
      @writeencoding = !name.nil?
      dowrite
    end

    def write(output, *)
      return unless writethis

      quote = parent&.context&.[](:prologue_quote) == :quote ? '"' : "'"
      fields = { version: version, encoding: (encoding if writeencoding), standalone: standalone }.compact
      output << "<?xml#{fields.map { |name, value| " #{name}=#{quote}#{value}#{quote}" }.join}?>"
    end
  end

  class Parent < Child
    include Enumerable

    def initialize(parent = nil)
      @children = []
      super
    end

    def parent? = true
    def to_a = @children.dup
    def size = @children.size
    def [](index) = @children[index]
    def each(&block) = @children.each(&block)
    def delete_if(&block) = @children.delete_if(&block)
    def delete_at(index) = @children.delete_at(index)
    def index(child) = @children.index { |other| other.equal?(child) } || size - 1
    def unshift(child) = @children.unshift(adopt(child))
    def insert_before(place, child) = insert_beside(place, child, 0)
    def insert_after(place, child) = insert_beside(place, child, 1)
    def deep_clone = each_with_object(clone) { |child, copy| copy << (child.parent? ? child.deep_clone : child.clone) }

    def add(child)
      @children << adopt(child)
      child
    end

    def delete(child)
      return unless @children.reject! { |other| other.equal?(child) }

      child.parent = nil
      child
    end

    def replace_child(old, new)
      @children.map! { |child| child.equal?(old) ? new : child }
      old.parent = nil
      new.parent = self
    end

    alias children to_a
    alias length size
    alias each_child each
    alias push add
    alias << add

    private

    def adopt(child) = child.tap { child.parent = self }

    def insert_beside(place, child, offset)
      return tap { XPath.first(self, place).then { |node| node.parent.__send__(:insert_beside, node, child, offset) } } if place.is_a?(String)

      position = index(place) + offset
      child.remove
      @children.insert(position, adopt(child))
      self
    end
  end
end
