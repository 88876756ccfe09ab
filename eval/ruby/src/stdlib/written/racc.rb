# What runs the LALR(1) tables that racc writes into a parser.
module ::Racc
  extend Partial

  class ParseError < StandardError; end
  ::ParseError = ParseError unless defined?(::ParseError)

  class Parser
    def do_parse = Run.new(self).finish { next_token }

    def yyparse(scanner, method)
      tokens = []
      scanner.__send__(method) { |*token| tokens << token.flatten(token.size == 1 ? 1 : 0) }
      Run.new(self).finish { tokens.shift }
    end

    def next_token = raise(NotImplementedError, "#{self.class}#next_token is not defined")
    def token_to_str(token) = self.class::Racc_token_to_s_table[token]

    def on_error(token, value, _stack)
      raise ParseError, "\nparse error on value #{value.inspect} (#{token_to_str(token) || '?'})"
    end

    %i[yyerror yyaccept yyerrok].each { |name| define_method(name) { Native.unsupported("`#{name}` in a racc grammar") } }
  end

  # A matrix whose rows overlap in one list. `owners` tells whose each cell is.
  Table = Struct.new(:cells, :owners, :defaults, :offsets) do
    def at(row, column)
      index = offsets[row] && offsets[row] + column
      (index && index >= 0 && owners[index] == row && cells[index]) || defaults[row]
    end
  end

  class Run
    END_OF_INPUT = 0
    UNKNOWN_TOKEN = 1

    def initialize(parser)
      tables = parser.class::Racc_arg
      @parser = parser
      @actions, @gotos = tables.first(8).each_slice(4).map { |lists| Table.new(*lists) }
      @first_rule_symbol, @rules, @tokens, @accept, @reject = tables[8, 5]
      @passes_result = tables.fetch(13, true)
      @states = [0]
      @values = []
    end

    # The block gives each token and its value. A state with one way on reads none.
    def finish
      token = value = nil
      loop do
        state = @states.last
        if !token && @actions.offsets[state]
          name, value = yield
          token = name ? @tokens[name] || UNKNOWN_TOKEN : END_OF_INPUT
        end
        action = @actions.at(state, token)
        return @values.first if action == @accept
        next reduce(-action) if action < 0 && action != -@reject

        reject(token, value) if action < 0
        @states << action
        @values << value
        token = nil unless token == END_OF_INPUT
      end
    end

    private

    def reject(token, value)
      @parser.__send__(:on_error, token, value, @values)
      Native.unsupported('going on after a syntax error in a racc grammar')
    end

    def reduce(rule)
      length, symbol, action = @rules[rule * 3, 3]
      @states.pop(length)
      parts = @values.pop(length)
      arguments = @passes_result ? [parts, @values, parts.first] : [parts, @values]
      @values << (action == :_reduce_none ? parts.first : @parser.__send__(action, *arguments))
      @states << @gotos.at(symbol - @first_rule_symbol, @states.last)
    end
  end
  private_constant :Table, :Run
end
