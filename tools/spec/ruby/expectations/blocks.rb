# Matchers of what a block does.

module ::RSpec::Matchers
  # An error that a spec expects, as a class and a message. Either may be `nil`.
  ExpectedError = Struct.new(:kind, :message) do
    def self.of(first, second) = first.is_a?(String) || first.is_a?(Regexp) ? new(nil, first) : new(first, second)

    # Where Puppet has other words than bunraku, neither a hit nor a miss among those proves anything.
    def ===(error)
      reason = error.is_a?(::RSpec::Expectations::ExpectationNotMetError) ? error.reason : error
      given, known = reason && Bunraku.rewording(reason)
      text = given ? error.message.sub(given) { known } : error.message
      fits = (kind.nil? || kind === error) && (message.nil? || message === text)
      Native.unsupported("Puppet's own words for \"#{reason.message}\"") if given && !fits
      fits
    end

    def to_s = [kind&.inspect || 'an error', message && "with the message #{message.inspect}"].compact.join(' ')
  end

  class OfBlock < Base
    def supports_block_expectations? = true
  end

  class RaiseError < OfBlock
    def initialize(first, second, block)
      @expected = ExpectedError.of(first, second)
      @block = block
    end

    def with_message(message) = tap { expected.message = message }
    def description = "raise #{expected}"

    def matches?(actual, &block)
      return false unless actual.is_a?(Proc) && raises?(actual)

      (@block || block)&.call(@error)
      true
    end

    def does_not_match?(actual) = actual.is_a?(Proc) && !raises?(actual)
    def failure_message = "expected #{expected}, but #{@error ? "got #{Bunraku.explain(@error)}" : 'nothing was raised'}"
    def failure_message_when_negated = "expected no error, but got #{@error && Bunraku.explain(@error)}"

    private

    def raises?(actual)
      actual.call
      false
    rescue Exception => e
      expected === (@error = e)
    end
  end

  class Change < OfBlock
    def initialize(reader)
      @reader = reader
      @conditions = []
    end

    def from(value) = also { Matchers.fit?(value, @before) }
    def to(value) = also { Matchers.fit?(value, @after) }
    def by(amount) = by_amount { |change| Matchers.fit?(amount, change) }
    def by_at_least(amount) = by_amount { |change| change >= amount }
    def by_at_most(amount) = by_amount { |change| change <= amount }
    def match?(actual) = (changes?(actual) || @is_relative) && @conditions.all?(&:call)
    def does_not_match?(actual) = !changes?(actual) && @conditions.all?(&:call)
    def description = 'change the value'
    def failure_message = "the value went from #{@before.inspect} to #{@after.inspect}"
    alias failure_message_when_negated failure_message

    private

    def also(&condition) = tap { @conditions << condition }
    def read = @reader.call.then { |value| value.is_a?(Enumerable) || value.is_a?(String) ? value.dup : value }

    def by_amount
      @is_relative = true
      also { yield @after - @before }
    end

    def changes?(actual)
      @before = read
      actual.call
      (@after = read) != @before
    end
  end

  class Output < OfBlock
    def initialize(expected) = @expected = expected
    def to_stdout = tap { @stream = :stdout }
    def to_stderr = tap { @stream = :stderr }
    def description = "output #{expected&.inspect} to #{@stream}"
    def failure_message = "expected the block to #{description}, but it wrote #{@text.inspect}"
    def failure_message_when_negated = "expected the block not to #{description}, but it wrote #{@text.inspect}"
    alias to_stdout_from_any_process to_stdout
    alias to_stderr_from_any_process to_stderr

    def match?(actual)
      raise 'chain `to_stdout` or `to_stderr` to `output`' unless @stream

      saved = [$stdout, $stderr]
      captured = StringIO.new
      @stream == :stdout ? $stdout = captured : $stderr = captured
      actual.call
      @text = captured.string
      expected ? Matchers.fit?(expected, @text) : !@text.empty?
    ensure
      $stdout, $stderr = saved if saved
    end
  end

  def raise_error(first = nil, second = nil, &block) = RaiseError.new(first, second, block)
  def change(receiver = nil, message = nil, &reader) = Change.new(reader || -> { receiver.__send__(message) })
  def output(expected = nil) = Output.new(expected)
  alias raise_exception raise_error
end
