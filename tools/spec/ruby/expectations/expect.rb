# `expect` and `should`, and what all matchers have in common.

module ::RSpec
  module Expectations
    # Specs match its message, so that of a Puppet matcher is in rspec-puppet's words.
    class ExpectationNotMetError < Exception
      # What people are shown, and the error that the matcher came upon.
      attr_accessor :explanation, :reason
    end

    def self.fail_with(message, *) = raise(ExpectationNotMetError, message)
    def self.configuration = Core::Ignored.new

    def self.check(actual, matcher, message, wanted, &block)
      raise ArgumentError, 'an expectation needs a matcher' unless matcher.respond_to?(:matches?)

      ::RSpec.current_example&.last_expectation = [wanted ? 'to' : 'not to', matcher]
      holds = if wanted then matcher.matches?(actual, &block)
              elsif matcher.respond_to?(:does_not_match?) then matcher.does_not_match?(actual, &block)
              else !matcher.matches?(actual, &block)
              end
      return holds if holds

      message = message.call if message.respond_to?(:call)
      return fail_with(message || failure_message(matcher, wanted)) if message || !wanted || !matcher.respond_to?(:original_message)

      error = ExpectationNotMetError.new(matcher.original_message)
      error.explanation = matcher.failure_message
      error.reason = matcher.error
      raise error
    end

    def self.failure_message(matcher, wanted)
      names = wanted ? %i[failure_message failure_message_for_should] : %i[failure_message_when_negated negative_failure_message]
      matcher.send(names.find { |name| matcher.respond_to?(name) } || :inspect)
    end

    def self.should(actual, matcher, message, wanted, &block)
      matcher ? check(actual, matcher, message, wanted, &block) : Operators.new(actual, wanted)
    end

    class Target
      attr_reader :target

      def initialize(target, is_block)
        @target = target
        @is_block = is_block
      end

      def to(matcher = nil, message = nil, &block) = Expectations.check(@target, fitting(matcher), message, true, &block)
      def not_to(matcher = nil, message = nil, &block) = Expectations.check(@target, fitting(matcher), message, false, &block)
      alias to_not not_to

      private

      def fitting(matcher)
        return matcher if !@is_block || (matcher.respond_to?(:supports_block_expectations?) && matcher.supports_block_expectations?)

        Expectations.fail_with("this matcher takes a value, not a block: #{matcher.description}")
      end
    end

    # What `actual.should == expected` calls.
    class Operators
      def initialize(actual, wanted)
        @actual = actual
        @wanted = wanted
      end

      %i[== === =~ > >= < <=].each do |operator|
        define_method(operator) do |expected|
          is_list = operator == :=~ && @actual.is_a?(Array)
          matcher = is_list ? Matchers::ContainExactly.new(expected) : Matchers::Be.new.send(operator, expected)
          Expectations.check(@actual, matcher, nil, @wanted)
        end
      end

      def !=(_other)
        raise 'write `should_not ==`, since `should !=` is not supported'
      end
    end
  end

  module Matchers
    NOTHING = Object.new
    COUNTS = { once: 1, twice: 2, thrice: 3 }.freeze

    # Whether `actual` is, or is matched by, `expected`, at any depth.
    def self.fit?(expected, actual)
      if expected.is_a?(Hash) && actual.is_a?(Hash)
        expected.size == actual.size && expected.all? { |key, item| fit_entry?(key, item, actual) }
      elsif expected.is_a?(Array) && actual.is_a?(Enumerable) && !actual.is_a?(Struct)
        items = actual.to_a
        expected.size == items.size && expected.each_index.all? { |index| fit?(expected[index], items[index]) }
      else
        expected == actual || expected === actual
      end
    end

    def self.fit_entry?(key, item, hash)
      fit?(item, hash.fetch(key) { return !key.is_a?(String) && hash.any? { |pair| fit?([key, item], pair) } })
    end

    def self.count(given) = COUNTS.fetch(given, given)
    def self.show(value) = value.is_a?(Composable) ? "(#{value.description})" : value.inspect
    def self.list(values) = values.map { |value| show(value) }.join(', ')

    module Composable
      def and(other) = Compound.new(self, other, 'and')
      def or(other) = Compound.new(self, other, 'or')
      def ===(actual) = !!matches?(actual)
      alias & and
      alias | or

      private

      def values_match?(expected, actual) = Matchers.fit?(expected, actual)
      def description_of(value) = Matchers.show(value)
    end

    class Base
      include Composable

      attr_reader :actual, :expected

      def matches?(actual)
        @actual = actual
        match?(actual)
      end

      # Marks one that is written as a noun, such as `a_kind_of`. `and_return` takes no other.
      def as_phrase = tap { @is_phrase = true }
      def phrase? = @is_phrase
      def inspect = description
      def failure_message = "expected #{actual.inspect} to #{description}"
      def failure_message_when_negated = "expected #{actual.inspect} not to #{description}"
      def respond_to_missing?(*) = false
      def method_missing(name, *) = Native.unsupported("`#{name}` of the matcher `#{description}`")
    end

    # A matcher that is one test, with a few words for it.
    class Simple < Base
      def initialize(words, *expected, &test)
        @words = words
        @expected = expected
        @test = test
      end

      def match?(actual) = @test.call(actual)
      def description = "#{@words} #{Matchers.list(@expected)}".rstrip
    end

    class Compound < Base
      def initialize(first, second, word)
        @parts = [first, second]
        @word = word
      end

      def match?(actual)
        Native.unsupported('two matchers of one block') if supports_block_expectations?
        @failed = @parts.reject { |part| part.matches?(actual) }
        @failed.size < (@word == 'and' ? 1 : 2)
      end

      def does_not_match?(_actual) = raise(NotImplementedError, "`not_to` cannot take matchers joined by `#{@word}`")
      def supports_block_expectations? = @parts.all? { |part| part.respond_to?(:supports_block_expectations?) && part.supports_block_expectations? }
      def description = @parts.map(&:description).join(" #{@word} ")
      def failure_message = @failed.map(&:failure_message).join("\n...#{@word}:\n")
    end

    def expect(value = NOTHING, &block)
      raise ArgumentError, '`expect` takes either a value or a block' if NOTHING.equal?(value) == block.nil?

      Expectations::Target.new(block || value, !block.nil?)
    end

    # The first failure ends the example, which then has the same outcome.
    def aggregate_failures(*) = yield
  end
end

class ::BasicObject
  def should(matcher = nil, message = nil, &block) = ::RSpec::Expectations.should(self, matcher, message, true, &block)
  def should_not(matcher = nil, message = nil, &block) = ::RSpec::Expectations.should(self, matcher, message, false, &block)
end
