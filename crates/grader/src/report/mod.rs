//! Every way of showing results: functions of the judge's events and its report.
