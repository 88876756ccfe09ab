# Matchers that a suite defines.

module ::RSpec::Matchers
  # The block of `define` runs in the singleton class of each instance.
  class Custom
    include ::RSpec::Matchers
    include Composable

    module Declarations
      def match(options = {}, &block) = declare_test(:matches?, options, block)
      def match_when_negated(options = {}, &block) = declare_test(:does_not_match?, options, block)
      def diffable = nil
      def supports_block_expectations = define_method(:supports_block_expectations?) { true }

      def match_unless_raises(kind = Exception, &block)
        match do |actual|
          instance_exec(actual, &block)
          true
        rescue kind
          false
        end
      end

      %i[description failure_message failure_message_when_negated].each do |name|
        define_method(name) { |&block| define_method(name) { instance_exec(actual, &block) } }
      end
      alias match_for_should match
      alias match_for_should_not match_when_negated
      alias failure_message_for_should failure_message
      alias failure_message_for_should_not failure_message_when_negated

      def chain(name, *attributes, &block)
        attr_reader(*attributes)

        block ||= proc { |*values| attributes.zip(values) { |attribute, value| instance_variable_set("@#{attribute}", value) } }
        define_method(:"chained_#{name}", &block)
        define_method(name) { |*arguments, &given| tap { __send__(:"chained_#{name}", *arguments, &given) } }
      end

      def method_missing(name, ...) = @example.respond_to?(name) ? @example.__send__(name, ...) : super

      private

      def declare_test(name, options, block)
        define_method(:"declared_#{name}", &block)
        define_method(name) do |actual|
          @actual = actual
          __send__(:"declared_#{name}", *(block.arity.zero? ? [] : [actual]))
        rescue ::RSpec::Expectations::ExpectationNotMetError
          raise if options[:notify_expectation_failures]

          false
        end
      end
    end

    attr_reader :name, :actual, :expected_as_array, :block_arg

    def initialize(name, declarations, example, arguments, block)
      @name = name
      @example = example
      @expected_as_array = arguments
      @block_arg = block
      singleton_class.extend(Declarations).instance_variable_set(:@example, example)
      singleton_class.class_exec(*arguments, &declarations)
    end

    def expected = expected_as_array.size == 1 ? expected_as_array.first : expected_as_array
    def description = "#{name.to_s.tr('_', ' ')} #{Matchers.list(expected_as_array)}".rstrip
    def failure_message = "expected #{actual.inspect} to #{description}"
    def failure_message_when_negated = "expected #{actual.inspect} not to #{description}"

    # The helpers of the example are the matcher's too.
    def method_missing(name, ...) = @example.__send__(name, ...)
  end

  class Negated < Base
    def initialize(matcher) = @matcher = matcher
    def match?(actual) = @matcher.respond_to?(:does_not_match?) ? @matcher.does_not_match?(actual) : !@matcher.matches?(actual)
    def description = "not #{@matcher.description}"
    def supports_block_expectations? = @matcher.respond_to?(:supports_block_expectations?)
    def method_missing(name, ...) = Negated.new(@matcher.__send__(name, ...))
  end

  module DSL
    def define(name, &declarations)
      define_method(name) { |*arguments, &block| Custom.new(name, declarations, self, arguments, block) }
    end
    alias matcher define

    def alias_matcher(name, old, *) = define_method(name) { |*arguments, &block| __send__(old, *arguments, &block) }
    def define_negated_matcher(name, old) = define_method(name) { |*arguments, &block| Negated.new(__send__(old, *arguments, &block)) }
  end

  extend DSL
end
