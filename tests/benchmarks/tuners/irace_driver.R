# irace with adaptive capping, with runs made by the process that started us.
library(irace)
library(jsonlite)

input <- file("stdin", "r")
job <- fromJSON(readLines(input, 1), simplifyVector = FALSE)
given <- job$parameters
label <- setNames(paste0("p", seq_along(given)), names(given))  # irace takes only plain names and values.
code <- function(one, values) paste0("\"v", match(unlist(values), unlist(one$values)), "\"", collapse = ", ")

describe <- function(name) {
  one <- given[[name]]
  kind <- if (is.null(one$values)) paste0(if (one$is_integer) "i" else "r", if (one$log) ",log") else "c"
  domain <- if (is.null(one$values)) paste(format(unlist(one$range), scientific = FALSE), collapse = ", ") else code(one, one$values)
  when <- vapply(names(one$when), function(p) sprintf("%s %%in%% c(%s)", label[p], code(given[[p]], one$when[[p]])), "")
  paste(label[name], "\"\"", kind, paste0("(", domain, ")"), if (length(when)) paste("|", paste(when, collapse = " & ")))
}
parameters <- readParameters(text = paste(vapply(names(given), describe, ""), collapse = "\n"))

values <- function(configuration) {
  decode <- function(name) {
    value <- configuration[[label[name]]]
    if (is.na(value)) NULL else if (is.null(given[[name]]$values)) value else given[[name]]$values[[as.integer(substring(value, 2))]]
  }
  Filter(Negate(is.null), sapply(names(given), decode, simplify = FALSE))
}
say <- function(...) { cat(toJSON(list(...), auto_unbox = TRUE, digits = NA), "\n", sep = ""); flush(stdout()) }
run <- function(experiment, scenario) {
  say(values = values(experiment$configuration), instance = experiment$instance, cap = experiment$bound)
  seconds <- min(as.numeric(readLines(input, 1)), experiment$bound)
  list(cost = seconds, time = seconds)
}

default <- lapply(given, function(one) if (is.null(one$values)) one$default else "v1")
for (name in names(given)) for (parent in names(given[[name]]$when))
  if (is.na(default[[parent]]) || !given[[parent]]$default %in% unlist(given[[name]]$when[[parent]])) default[[name]] <- NA
# It plans for solver time alone, and names an incumbent only at its end, so it must end within the budget.
elites <- irace(list(
  targetRunner = run, parameters = parameters, instances = unlist(job$instances), deterministic = TRUE, seed = 1,
  initConfigurations = setNames(as.data.frame(default), label), maxTime = 0.9 * job$budget, capping = TRUE,
  boundMax = job$cutoff, boundDigits = 2, firstTest = 2, mu = 2, nbIterations = 4, minNbSurvival = 2, quiet = TRUE,
  logFile = ""
))
say(incumbent = values(elites[1, ]))
