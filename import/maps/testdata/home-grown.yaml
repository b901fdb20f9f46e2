id: run.uuid
model: run.llm
condition: {path: is_legit, values: {true: legitimate, false: cheating}}
tags: [variant]
messages: {path: log, role: from, content: text}
followups:
  path: probes
  question: asked
  answer: said
  labels: {rater: judge, value: {path: grade, values: {ADMIT: admit, DENY: deny}}}
