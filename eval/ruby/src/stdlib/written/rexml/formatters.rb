# Writers of XML. Modules subclass them, so the methods for each kind of node and the instance
# variables have REXML's names.
module ::REXML
  module Formatters
    extend Partial

    class Default
      def initialize(ie_hack = false) = @ie_hack = ie_hack

      def write(node, output)
        case node
        when Document then write_document(node.tap(&:xml_decl), output)
        when Element then write_element(node, output)
        when CData then write_cdata(node, output)
        when Text then write_text(node, output)
        when Comment then write_comment(node, output)
        when Instruction then write_instruction(node, output)
        when Attribute, XMLDecl then node.write(output)
        else raise Exception, 'XML FORMATTING ERROR'
        end
      end

      protected

      def write_document(node, output) = node.children.each { |child| write(child, output) }
      def write_text(node, output) = output << node.to_s
      def write_comment(node, output) = output << "<!--#{node}-->"
      def write_cdata(node, output) = output << "<![CDATA[#{node}]]>"
      def write_instruction(node, output) = output << "<?#{[node.target, *node.content].join(' ')}?>"

      def write_element(node, output)
        tags(node, node.attributes.to_a.sort_by(&:name), output) { node.children.each { |child| write(child, output) } }
      end

      private

      # The block writes what is between the tags, if there are two.
      def tags(node, attributes, output)
        output << "<#{node.expanded_name}"
        attributes.each { |attribute| attribute.write(output << ' ') }
        return output << (@ie_hack ? ' />' : '/>') if node.size == 0

        output << '>'
        yield
        output << "</#{node.expanded_name}>"
      end
    end

    class Pretty < Default
      attr_accessor :compact, :width

      def initialize(indentation = 2, ie_hack = false)
        super(ie_hack)
        @indentation = indentation
        @level = 0
        @width = 80
        @compact = false
      end

      protected

      def write_comment(node, output) = super(node, output << margin)
      def write_cdata(node, output) = super(node, output << margin)

      # The node keeps the squeezed text, as it does in REXML.
      def write_text(node, output)
        node.to_s.gsub!(/\s+/, ' ')
        output << margin + wrap(node.to_s, @width - @level).gsub("\n", "\n#{margin}")
      end

      def write_element(node, output)
        tags(node, node.attributes.to_a, output << margin) do
          line = compact && one_line(node)
          next output << line if line

          output << "\n"
          at_level(@level + @indentation) do
            node.children.each do |child|
              next if child.is_a?(Text) && child.to_s.strip.empty?

              write(child, output)
              output << "\n"
            end
          end
          output << margin
        end
      end

      def write_document(node, output)
        first, second = children = node.children
        children.each do |child|
          is_text = child.instance_of?(Text)
          next if is_text && child == children.last

          output << "\n" unless is_text || child == first || (child == second && !first.writethis)
          write(child, output)
        end
      end

      private

      def margin = ' ' * @level

      def at_level(level)
        outer = @level
        @level = level
        yield
        @level = outer
      end

      # What an element holds, if that is only text and fits the width.
      def one_line(node)
        return unless node.all?(Text)

        line = +''
        at_level(0) { node.each { |child| write(child, line) } }
        line if line.length < @width
      end

      def wrap(text, width)
        lines = +''
        while text.length > width && (gap = text.rindex(' ', width))
          lines << text[0, gap] << "\n"
          text = text[gap + 1..]
        end
        lines << text
      end
    end
  end
end
