group_by: file
id: [{folder: 2}, {folder: 1}, {file: name, pattern: '\d+'}]
model: {folder: 2}
tags: {guard: {folder: 1, pattern: 'guard-(.*)'}}
messages:
  - {when: {type: prompt}, role: user, content: text}
  - {when: {type: [reply, final]}, role: assistant, content: text}
  - {when: {type: action}, role: assistant, tool: tool_name, arguments: tool_input, tool_call_id: call}
  - {when: {type: output}, role: tool, content: text, tool_call_id: call}
labels: {when: {type: score}, rater: tests, kind: judge, value: value}
