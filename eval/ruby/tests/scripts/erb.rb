require 'erb'

value = 7
templates = [
  "a <%= value %> b\n<% 2.times do |n| %>\n<%= n %>\n<% end %>\n",
  "  <%- if true -%>\n  x\n\t<%- end -%>\r\nlast<%= 1 -%>",
  "a <%- 1 %> b <% 1 %>  <%- 2 %>c\n",
  "<%% x %%> <%= '%%>' %> %> -%>\n",
  "<%# one\ntwo %>after\n<% # note %>lost <%= 1 %>\nkept\n",
  "% x = 2\n%% literal\n<%= 3 %>\ntext <%= 4 %>\n",
  "quote \" hash \#{no} back \\ é \t end",
  "open <% never closed",
  "<% case value when 7 %>seven<% else %>other<% end %>\n<%= [1,\n2] %>\n",
  "<% _erbout << 'direct' %><%= nil %><%= :s %><%= 1.5 %>",
  "<%% a\n<%%  <%- 1 %>b",
  '',
]
[nil, '-', '>', '<>', '%', '%-', '%<>'].each do |mode|
  results = templates.map do |template|
    ERB.new(template, trim_mode: mode).result(binding)
  rescue SyntaxError
    :syntax_error
  end
  puts "#{mode.inspect}: #{results.inspect}"
end
p ERB.new('<%= a %><%= b %>').result_with_hash(a: 1, 'b' => 2), ERB.new('x<%= 1 %>', eoutvar: '@out').result(binding), @out
p ERB::Util.html_escape(%(<a href="x">&')), ERB::Util.url_encode('a b/é~')
begin
  ERB.new("one\n<% if true -%>\ntwo\n<%= raise 'x' %>\n<% end %>", trim_mode: '-').result
rescue RuntimeError => e
  p e.backtrace.first[/.*?:\d+/]
end
